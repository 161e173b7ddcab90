# Runs at install time. Copies the libraries that the program and the plugins need, with their
# licences, to where their run paths look first. The C and C++ runtimes stay the system's.
file(GLOB plugins ${build_dir}/${plugin_dir}/*.so)
file(GET_RUNTIME_DEPENDENCIES
  EXECUTABLES ${build_dir}/bin/perfhost
  MODULES ${plugins}
  RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")

set(destination ${CMAKE_INSTALL_PREFIX}/${bundle_dir})
foreach(library IN LISTS libraries)
  get_filename_component(name ${library} NAME)
  get_filename_component(real ${library} REALPATH)
  file(INSTALL ${real} DESTINATION ${destination} RENAME ${name})

  get_filename_component(real_name ${real} NAME)
  execute_process(COMMAND dpkg-query --search */${real_name} OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX REPLACE ":.*" "" package "${owner}")
  if(EXISTS /usr/share/doc/${package}/copyright)
    file(INSTALL /usr/share/doc/${package}/copyright DESTINATION ${destination}
         RENAME ${package}.copyright)
  endif()
endforeach()
