perfhost_add_plugin(onednn_normalizer SOURCES plugin.cpp LINK common::onednn common::base)
