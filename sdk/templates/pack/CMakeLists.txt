cmake_minimum_required(VERSION 3.20)
project(@NAME@ LANGUAGES NONE)

foreach(folder devices formats pipelines plugins)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder})
    install(DIRECTORY ${folder} DESTINATION share/perfhost/packs/@NAME@)
  endif()
endforeach()
