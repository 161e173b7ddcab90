perfhost_add_plugin(conv_shape_extractor SOURCES plugin.cpp LINK common::model)
