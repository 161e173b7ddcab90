find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED
          DOC "Chart.js 3, as in Debian's libjs-chart.js")

# Each module comes after those that it imports.
set(modules dom format address report picture overview steps headline findings bars whatif modules
            roofline timeline spans table trend main)
list(TRANSFORM modules REPLACE .+ ${CMAKE_CURRENT_SOURCE_DIR}/page/\\0.js)
set(page ${CMAKE_CURRENT_BINARY_DIR}/page.cpp)
add_custom_command(
  OUTPUT ${page}
  DEPENDS embed.cmake page/page.html page/page.css ${modules} ${CHART_JS}
  COMMAND ${CMAKE_COMMAND} "-DMODULES=${modules}" -DCHART_JS=${CHART_JS} -DOUTPUT=${page}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  VERBATIM)
set_source_files_properties(${page} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

perfhost_add_plugin(html_sink SOURCES plugin.cpp plan.cpp section.cpp ${page}
                    LINK common::present common::base)
