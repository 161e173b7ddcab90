perfhost_add_plugin(text_sink SOURCES plugin.cpp dataframe.cpp LINK fmt::fmt common::table)
