perfhost_add_plugin(csv_sink SOURCES plugin.cpp LINK common::table common::present)
