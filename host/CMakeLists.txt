find_package(Boost 1.74 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(LibArchive REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET GLOBAL re2)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

set(CMAKE_INSTALL_RPATH $ORIGIN/../${PERFHOST_BUNDLE_DIR})
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

# The engine, which the program and libperfhost share.
add_library(perfhost_core STATIC)
target_include_directories(perfhost_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(perfhost_core PUBLIC PERFHOST_VERSION="${PROJECT_VERSION}")
target_link_libraries(perfhost_core
  PUBLIC perfhost::sdk fmt::fmt range-v3::range-v3 Threads::Threads
  PRIVATE Boost::headers LibArchive::LibArchive PkgConfig::RE2 tomlplusplus::tomlplusplus PkgConfig::isal
          PkgConfig::zstd ${CMAKE_DL_LIBS})
set_target_properties(perfhost_core PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(folder support loader input output pipeline engine)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  target_sources(perfhost_core PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
endforeach()

# The shipped transforms and sinks, which the search for a parser need not load.
file(GLOB folders CONFIGURE_DEPENDS ../plugins/transforms/* ../plugins/sinks/*)
list(TRANSFORM folders REPLACE ".*/(.*)" "\"\\1\"," OUTPUT_VARIABLE names)
list(JOIN names "\n" names)
file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/generated/transforms_and_sinks.inc CONTENT "${names}")
target_include_directories(perfhost_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp kit/*.cpp)
add_executable(perfhost ${sources})
target_link_libraries(perfhost PRIVATE perfhost_core CLI11::CLI11)
target_compile_options(perfhost PRIVATE -O1)
set_target_properties(perfhost PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS perfhost DESTINATION bin)
install(FILES cli/perfhost.1 DESTINATION share/man/man1)
install(FILES cli/completion.bash DESTINATION share/bash-completion/completions RENAME perfhost)

add_subdirectory(library)
add_subdirectory(python)

# Each of these includes a heavy library, and none is on a hot path.
set_source_files_properties(cli/arguments.cpp loader/shared_object.cpp pipeline/pipeline_reader.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1)
