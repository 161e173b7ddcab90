perfhost_add_plugin(filter SOURCES plugin.cpp LINK common::expression)
