perfhost_add_plugin(csv_parser
  SOURCES csv_parser.cpp header.cpp layout.cpp names.cpp numbers.cpp row.cpp
  LINK common::csv fmt::fmt)
