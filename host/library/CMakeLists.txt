# libperfhost. Its header is sdk/include/perfhost/libperfhost.h.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(libperfhost SHARED ${sources})
target_link_libraries(libperfhost PRIVATE perfhost_core ${CMAKE_DL_LIBS} PUBLIC perfhost::sdk)

# Never unloaded: arrays, and threads that wait on a pipe, hold pointers into its code.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(libperfhost PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
set_target_properties(libperfhost PROPERTIES
  OUTPUT_NAME perfhost SOVERSION 1 LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS libperfhost DESTINATION lib)
