perfhost_add_plugin(join SOURCES plugin.cpp LINK common::relational fmt::fmt)
