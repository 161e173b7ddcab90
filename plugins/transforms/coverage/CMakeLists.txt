perfhost_add_plugin(coverage SOURCES plugin.cpp LINK common::present)
