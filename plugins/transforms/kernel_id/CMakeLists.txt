perfhost_add_plugin(kernel_id SOURCES plugin.cpp LINK common::relational)
