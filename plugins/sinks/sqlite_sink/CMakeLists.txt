perfhost_add_plugin(sqlite_sink SOURCES plugin.cpp LINK common::present common::sqlite)
