perfhost_add_plugin(nccl_parser SOURCES benchmark.cpp plugin.cpp LINK common::base)
