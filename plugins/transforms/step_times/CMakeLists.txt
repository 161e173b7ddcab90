perfhost_add_plugin(step_times SOURCES least_idle.cpp plugin.cpp LINK common::recording)
