perfhost_add_plugin(benchdnn_command SOURCES plugin.cpp LINK common::benchdnn)
