# v1/ and v2/ are what users had at releases 1.0 and 2.0. Nothing in them may change, and today's
# host must run all of it.

foreach(name c_parser c_scale c_count_sink)
  perfhost_add_plugin(${name} SOURCES v1/${name}.c)
  target_include_directories(${name} BEFORE PRIVATE v1/include)
endforeach()

foreach(name file_input_parser side_file_parser lines_parser tasks_parser)
  perfhost_add_plugin(${name} SOURCES v2/${name}.c)
  target_include_directories(${name} BEFORE PRIVATE v2/include)
endforeach()
target_link_libraries(file_input_parser PRIVATE SQLite::SQLite3)

add_executable(c_program v1/c_program.c)
target_include_directories(c_program BEFORE PRIVATE v1/include)
target_link_libraries(c_program PRIVATE libperfhost)

foreach(release v1 v2)
  add_library(frozen_layout_${release} OBJECT ${release}/layout.c)
  target_include_directories(frozen_layout_${release} PRIVATE ${release}/include)
  target_compile_definitions(frozen_layout_${release} PRIVATE FROZEN)
  add_library(current_layout_${release} OBJECT ${release}/layout.c)
  target_link_libraries(current_layout_${release} PRIVATE perfhost::sdk)
endforeach()

# The C++ layer is promised as source, so these are built with today's.
foreach(name acme_parser energy folded_sink sized_parser ledger_parser document_parser ranking
             grading tally_sink)
  perfhost_add_plugin(${name} SOURCES v1/${name}.cpp)
endforeach()

foreach(name whole_file_parser span_parser shares)
  perfhost_add_plugin(${name} SOURCES v2/${name}.cpp)
endforeach()

add_executable(model_program v2/model_program.cpp)
target_link_libraries(model_program PRIVATE perfhost::sdk)
add_executable(cpp_program v1/cpp_program.cpp)
target_link_libraries(cpp_program PRIVATE perfhost::sdk)

# The benchmark times this one.
target_compile_options(acme_parser PRIVATE $<$<CONFIG:Release>:-O2>)

# Another compiler and another standard library.
find_program(CLANGXX clang++-19)
find_path(LIBCXX_HEADERS __config PATHS /usr/lib/llvm-19/include/c++/v1 NO_DEFAULT_PATH)
if(CLANGXX AND LIBCXX_HEADERS AND NOT PERFHOST_SANITIZE)
  set(plugin ${PROJECT_BINARY_DIR}/tests/clang/acme_parser.so)
  add_custom_command(OUTPUT ${plugin} DEPFILE clang.d
    COMMAND ${CLANGXX} -std=c++20 -stdlib=libc++ -shared -fPIC -fvisibility=hidden -MD -MF clang.d
            -Wl,--version-script=${PROJECT_SOURCE_DIR}/sdk/cmake/plugin.map -Wl,-z,defs
            -I${PROJECT_SOURCE_DIR}/sdk/include ${CMAKE_CURRENT_SOURCE_DIR}/v1/acme_parser.cpp
            -o ${plugin})
  add_custom_target(acme_parser_by_clang ALL DEPENDS ${plugin})
endif()
