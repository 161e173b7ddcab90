perfhost_add_plugin(snapshot_sink SOURCES plugin.cpp LINK common::present common::comparison)
