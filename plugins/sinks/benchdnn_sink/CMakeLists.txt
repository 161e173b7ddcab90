perfhost_add_plugin(benchdnn_sink SOURCES plugin.cpp LINK common::benchdnn)
