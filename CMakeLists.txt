cmake_minimum_required(VERSION 3.25)
project(perfhost VERSION 2.0.0 LANGUAGES C CXX
        DESCRIPTION "Turns the logs of ML libraries into performance answers")

option(PERFHOST_TESTS "Build the tests" OFF)
option(PERFHOST_FUZZ "Build the fuzzers; needs clang" OFF)
set(PERFHOST_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Most of a compile goes into headers, so each target's sources are compiled together.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile the sources of a target as one unit")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)

# g++ 12 gives false maybe-uninitialized and restrict warnings for optional and string.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers
                    "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-restrict>")
if(PERFHOST_FUZZ)
  set(PERFHOST_SANITIZE address,undefined)
  add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link -D_GLIBCXX_ASSERTIONS)
endif()
if(PERFHOST_SANITIZE)
  add_compile_options(-fsanitize=${PERFHOST_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${PERFHOST_SANITIZE})
endif()

# The build tree mirrors the install tree, so the program finds its parts the same way in both.
set(PERFHOST_PLUGIN_DIR lib/perfhost)
set(PERFHOST_DATA_DIR share/perfhost)
set(PERFHOST_BUNDLE_DIR ${PERFHOST_PLUGIN_DIR}/bundled)  # see host/package.cmake
# Unlike a RUNPATH, an RPATH also serves the libraries that the bundled ones need.
add_link_options(LINKER:--disable-new-dtags)

# Adds each folder below the current one that has a CMakeLists.txt.
function(perfhost_add_folders pattern)
  file(GLOB lists CONFIGURE_DEPENDS ${pattern}/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# Ships the files that match `pattern` in share/perfhost/`folder`, as the target `name`.
function(perfhost_add_data name folder pattern)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  set(copies)
  foreach(file IN LISTS files)
    cmake_path(GET file FILENAME file_name)
    set(copy ${PROJECT_BINARY_DIR}/${PERFHOST_DATA_DIR}/${folder}/${file_name})
    add_custom_command(OUTPUT ${copy} DEPENDS ${file}
                       COMMAND ${CMAKE_COMMAND} -E copy ${file} ${copy})
    list(APPEND copies ${copy})
  endforeach()
  add_custom_target(${name} ALL DEPENDS ${copies})
  install(FILES ${files} DESTINATION ${PERFHOST_DATA_DIR}/${folder})
endfunction()

find_package(fmt REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(range-v3 REQUIRED)
find_package(PkgConfig REQUIRED)

add_subdirectory(sdk)
add_subdirectory(host)
add_subdirectory(plugins)
perfhost_add_data(pipelines pipelines pipelines/*.toml)
perfhost_add_data(parts pipelines/parts pipelines/parts/*.toml)
perfhost_add_data(samples pipelines/samples pipelines/samples/*)

install(FILES README.md DESTINATION share/doc/perfhost)
install(DIRECTORY docs DESTINATION share/doc/perfhost)

include(host/package.cmake)

if(PERFHOST_TESTS)
  enable_testing()
  add_subdirectory(tests)
elseif(PERFHOST_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
