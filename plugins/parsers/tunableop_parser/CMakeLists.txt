perfhost_add_plugin(tunableop_parser SOURCES plugin.cpp LINK common::rocm common::table)
