perfhost_add_plugin(json_sink SOURCES plugin.cpp LINK common::present)
