perfhost_add_plugin(select SOURCES plugin.cpp LINK common::relational)
