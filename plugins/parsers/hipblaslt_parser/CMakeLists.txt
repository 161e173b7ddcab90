perfhost_add_plugin(hipblaslt_parser SOURCES calls.cpp candidates.cpp plugin.cpp LINK common::rocm)
