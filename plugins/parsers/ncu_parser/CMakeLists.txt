perfhost_add_plugin(ncu_parser
  SOURCES launches.cpp metrics.cpp plugin.cpp
  LINK common::gpu common::table)
