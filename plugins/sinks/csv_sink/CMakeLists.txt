perfhost_add_plugin(csv_sink SOURCES csv_sink.cpp LINK common::csv common::export)
