perfhost_add_plugin(derive SOURCES plugin.cpp LINK common::expression)
