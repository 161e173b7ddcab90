perfhost_add_plugin(fold_spans SOURCES plugin.cpp LINK common::recording)
