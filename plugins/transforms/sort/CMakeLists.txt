perfhost_add_plugin(sort SOURCES plugin.cpp LINK common::relational)
