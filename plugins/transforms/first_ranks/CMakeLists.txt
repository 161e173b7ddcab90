perfhost_add_plugin(first_ranks SOURCES plugin.cpp LINK common::base)
