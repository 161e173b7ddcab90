set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${PERFHOST_PLUGIN_DIR})

set(CMAKE_INSTALL_RPATH $ORIGIN/bundled)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

# perfhost_add_common(NAME SOURCES file... [LINK library...])
#
# A static library that shipped plugins share: the target common::NAME, whose headers are included
# by their path from this folder, such as "common/base/text.hpp".
function(perfhost_add_common name)
  cmake_parse_arguments(PARSE_ARGV 1 common "" "" "SOURCES;LINK")
  add_library(common_${name} STATIC ${common_SOURCES})
  add_library(common::${name} ALIAS common_${name})
  target_include_directories(common_${name} PUBLIC ${PROJECT_SOURCE_DIR}/plugins)
  target_link_libraries(common_${name} PUBLIC perfhost::sdk ${common_LINK})
  set_property(GLOBAL APPEND PROPERTY perfhost_common_libraries common_${name})
endfunction()

perfhost_add_folders(*/*)
perfhost_add_folders(common/*/*)

install(DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ DESTINATION ${PERFHOST_PLUGIN_DIR}
        USE_SOURCE_PERMISSIONS FILES_MATCHING PATTERN *.so)
