perfhost_add_plugin(miopen_parser SOURCES command.cpp plugin.cpp LINK common::rocm)
