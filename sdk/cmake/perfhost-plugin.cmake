# perfhost_add_plugin(NAME SOURCES file... [LINK library...])
#
# Builds NAME.so as a target of that name. It exports perfhost_entry alone: hidden visibility
# leaves the standard library's templates exported, so a version script is needed too.
function(perfhost_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 plugin "" "" "SOURCES;LINK")
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map)
  add_library(${name} MODULE ${plugin_SOURCES})
  target_link_libraries(${name} PRIVATE perfhost::sdk ${plugin_LINK})
  target_link_options(${name} PRIVATE LINKER:--version-script=${exports} LINKER:--as-needed)
  # With clang, a sanitizer's runtime is in the program, so its symbols stay undefined here.
  if(NOT PERFHOST_SANITIZE AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    target_link_options(${name} PRIVATE LINKER:-z,defs)
  endif()
  set_target_properties(${name} PROPERTIES
    PREFIX "" SUFFIX ".so" LINK_DEPENDS ${exports}
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()
