perfhost_add_plugin(trace_sink SOURCES trace_sink.cpp LINK common::export fmt::fmt)
