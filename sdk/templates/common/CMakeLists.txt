cmake_minimum_required(VERSION 3.20)
project(@NAME@ LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(perfhost 1 REQUIRED HINTS "@PREFIX@")
perfhost_add_plugin(@NAME@ SOURCES plugin.cpp)
install(TARGETS @NAME@ DESTINATION share/perfhost/packs/@NAME@/plugins)

enable_testing()
add_test(NAME conforms
  COMMAND perfhost::perfhost check-plugin $<TARGET_FILE:@NAME@> --sample sample.log
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME gives_expected_output
  COMMAND sh -c [["$0" run pipeline.toml sample.log --plugin-path "$1" | diff expected.txt -]]
          $<TARGET_FILE:perfhost::perfhost> $<TARGET_FILE_DIR:@NAME@>
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
