# The part of the Python package that must be C. It needs no Python to build.
add_library(perfhost_python MODULE bridge.c)
target_link_libraries(perfhost_python PRIVATE libperfhost)
target_compile_definitions(perfhost_python PRIVATE _GNU_SOURCE)
set_target_properties(perfhost_python PROPERTIES
  C_VISIBILITY_PRESET default INSTALL_RPATH $ORIGIN
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(SKBUILD)
  install(TARGETS perfhost_python DESTINATION lib)
endif()
