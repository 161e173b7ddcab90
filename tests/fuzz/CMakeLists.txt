# With PERFHOST_FUZZ these are libFuzzer programs; else tests that replay the seeds and findings.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
if(NOT PERFHOST_FUZZ)
  add_library(fuzz_replay OBJECT replay.cpp)
  target_link_libraries(fuzz_replay PRIVATE perfhost_core)
endif()

foreach(name parser expression pipeline)
  add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
  target_link_libraries(${name}_fuzzer PRIVATE perfhost_core $<IF:$<BOOL:${PERFHOST_FUZZ}>,-fsanitize=fuzzer,fuzz_replay>)
endforeach()
target_link_libraries(expression_fuzzer PRIVATE common::expression)

file(GLOB parsers RELATIVE ${PROJECT_SOURCE_DIR}/plugins/parsers ${PROJECT_SOURCE_DIR}/plugins/parsers/*)
add_custom_target(fuzzers)
add_dependencies(fuzzers parser_fuzzer expression_fuzzer pipeline_fuzzer ${parsers})

function(perfhost_replay name program)
  file(GLOB inputs CONFIGURE_DEPENDS findings/${name}/* ${ARGN})
  add_test(NAME Replay.${name} COMMAND ${program} ${inputs})
  set_tests_properties(Replay.${name} PROPERTIES
    ENVIRONMENT FUZZ_PLUGIN=${PROJECT_BINARY_DIR}/${PERFHOST_PLUGIN_DIR}/${name}.so)
endfunction()

foreach(parser IN LISTS parsers)
  perfhost_replay(${parser} parser_fuzzer ${PROJECT_SOURCE_DIR}/pipelines/samples/*)
endforeach()
perfhost_replay(expression expression_fuzzer expressions.txt)
perfhost_replay(pipeline pipeline_fuzzer ${PROJECT_SOURCE_DIR}/pipelines/*.toml)
