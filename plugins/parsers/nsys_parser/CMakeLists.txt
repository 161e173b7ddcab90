perfhost_add_plugin(nsys_parser
  SOURCES export.cpp plugin.cpp reports.cpp stats.cpp
  LINK common::gpu common::sqlite common::table)
