perfhost_add_plugin(custom_work SOURCES plugin.cpp sizes.cpp LINK common::expression common::model)
