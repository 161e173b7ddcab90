perfhost_add_plugin(benchdnn_replay SOURCES plugin.cpp cache.cpp process.cpp LINK common::benchdnn)
