perfhost_add_plugin(rocprof_parser
  SOURCES counters.cpp files.cpp plugin.cpp rocpd.cpp tables.cpp
  LINK common::gpu common::sqlite common::table)
