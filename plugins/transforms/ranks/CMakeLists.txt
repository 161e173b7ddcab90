perfhost_add_plugin(ranks SOURCES plugin.cpp LINK common::straggler)
