perfhost_add_plugin(whatif SOURCES plugin.cpp scenario.cpp LINK common::present common::recording)
