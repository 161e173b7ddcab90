perfhost_add_plugin(step_timeline SOURCES plugin.cpp LINK common::recording)
