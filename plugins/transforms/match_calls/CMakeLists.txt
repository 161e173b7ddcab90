perfhost_add_plugin(match_calls SOURCES matching.cpp plugin.cpp LINK common::base)
