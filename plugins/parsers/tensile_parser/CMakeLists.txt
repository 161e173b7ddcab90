perfhost_add_plugin(tensile_parser SOURCES contraction.cpp plugin.cpp LINK common::rocm)
