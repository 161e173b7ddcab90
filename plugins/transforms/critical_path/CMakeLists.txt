perfhost_add_plugin(critical_path SOURCES plugin.cpp LINK common::present common::recording)
