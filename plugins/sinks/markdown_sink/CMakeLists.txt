perfhost_add_plugin(markdown_sink SOURCES plugin.cpp LINK common::sheet)
