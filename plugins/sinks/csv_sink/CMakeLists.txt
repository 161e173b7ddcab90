perfhost_add_plugin(csv_sink SOURCES plugin.cpp LINK common::csv common::export)
