perfhost_add_plugin(key_averages_parser
  SOURCES emit.cpp plugin.cpp table.cpp
  LINK common::gpu common::model common::table)
