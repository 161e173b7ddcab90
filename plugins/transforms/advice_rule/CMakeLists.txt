perfhost_add_plugin(advice_rule SOURCES plugin.cpp LINK common::expression)
