# Joins the files of page/ and Chart.js into one document, and writes it to OUTPUT as the C++
# function that page.hpp declares. The MODULES become one, so their top-level names must differ.
cmake_minimum_required(VERSION 3.25)

file(READ ${CMAKE_CURRENT_LIST_DIR}/page/page.html document)
file(READ ${CMAKE_CURRENT_LIST_DIR}/page/page.css style)
file(READ ${CHART_JS} chart)
string(REGEX REPLACE "//# sourceMappingURL=[^\n]*" "" chart "${chart}")

foreach(module IN LISTS MODULES)
  file(READ ${module} text)
  string(APPEND script "${text}\n")
endforeach()
string(REGEX REPLACE "\nimport [^;]*;" "" script "${script}")
string(REPLACE "\nexport " "\n" script "${script}")

foreach(part style script chart)
  string(REPLACE "/* {{${part}}} */" "${${part}}" document "${document}")
endforeach()

string(HEX "${document}" bytes)
string(REGEX REPLACE ".." "0x\\0," bytes "${bytes}")
file(WRITE ${OUTPUT} "#include \"${CMAKE_CURRENT_LIST_DIR}/page.hpp\"
std::string_view perfhost::html::page_template() {
  static const unsigned char bytes[] = {${bytes}};
  return {reinterpret_cast<const char*>(bytes), sizeof bytes};
}
")
