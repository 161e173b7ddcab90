perfhost_add_plugin(trace_sink SOURCES plugin.cpp LINK common::present common::timeline common::base)
