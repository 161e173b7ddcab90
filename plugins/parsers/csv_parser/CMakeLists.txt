perfhost_add_plugin(csv_parser
  SOURCES header.cpp layout.cpp names.cpp numbers.cpp plugin.cpp row.cpp
  LINK common::table common::base)
