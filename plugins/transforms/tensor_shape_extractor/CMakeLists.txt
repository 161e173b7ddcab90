perfhost_add_plugin(tensor_shape_extractor SOURCES plugin.cpp LINK common::onednn common::model)
