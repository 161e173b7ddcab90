perfhost_add_plugin(json_sink SOURCES json_sink.cpp LINK common::export)
