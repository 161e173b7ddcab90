find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(SQLite3 REQUIRED)
include(GoogleTest)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/plugins)
add_compile_options(-O0)

add_library(test_support STATIC support/run.cpp support/table.cpp)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC GTest::gmock GTest::gtest_main)
target_compile_definitions(test_support PRIVATE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}")

# Each of these folders is one program, such as test_plugins_parsers, made of its *_test.cpp.
get_property(common_libraries GLOBAL PROPERTY perfhost_common_libraries)
foreach(folder sdk host abi plugins/common plugins/parsers plugins/transforms plugins/sinks pipelines)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  if(NOT sources)
    continue()
  endif()
  string(REPLACE / _ name test_${folder})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE test_support perfhost::sdk rapidcheck fmt::fmt SQLite::SQLite3)
  if(folder STREQUAL plugins/common)
    target_link_libraries(${name} PRIVATE ${common_libraries})
  endif()
  # The seed makes RapidCheck's cases the same in every run.
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST
                       PROPERTIES ENVIRONMENT RC_PARAMS=seed=1 TIMEOUT 300 LABELS ${name})
endforeach()

perfhost_add_folders(*)

# All that the engine's tests need, so that a build with ThreadSanitizer can leave out the rest.
add_custom_target(engine_tests)
add_dependencies(engine_tests test_host perfhost acme_parser c_parser c_count_sink energy csv_sink
                 aggregate filter onednn_parser csv_parser conv_shape_extractor)
