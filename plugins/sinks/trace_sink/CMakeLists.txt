perfhost_add_plugin(trace_sink SOURCES plugin.cpp LINK common::export fmt::fmt common::text)
