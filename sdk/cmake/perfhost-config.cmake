# find_package(perfhost) gives:
#   perfhost::sdk          the headers
#   perfhost::perfhost     the program, for tests
#   perfhost::library      libperfhost, which runs pipelines within another program
#   perfhost_add_plugin()  see perfhost-plugin.cmake
# The real path first: on Debian, /lib is a link to /usr/lib.
get_filename_component(perfhost_PREFIX "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(perfhost_PREFIX "${perfhost_PREFIX}/../../.." ABSOLUTE)

if(NOT TARGET perfhost::sdk)
  add_library(perfhost::sdk INTERFACE IMPORTED)
  set_target_properties(perfhost::sdk PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${perfhost_PREFIX}/include")
  if(CMAKE_CXX_COMPILER_LOADED)
    set_target_properties(perfhost::sdk PROPERTIES INTERFACE_COMPILE_FEATURES cxx_std_20)
  endif()

  add_executable(perfhost::perfhost IMPORTED)
  set_target_properties(perfhost::perfhost PROPERTIES
    IMPORTED_LOCATION "${perfhost_PREFIX}/bin/perfhost")

  add_library(perfhost::library SHARED IMPORTED)
  set_target_properties(perfhost::library PROPERTIES
    IMPORTED_LOCATION "${perfhost_PREFIX}/lib/libperfhost.so.1"
    INTERFACE_INCLUDE_DIRECTORIES "${perfhost_PREFIX}/include")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/perfhost-plugin.cmake")
