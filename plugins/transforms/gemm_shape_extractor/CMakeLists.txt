perfhost_add_plugin(gemm_shape_extractor SOURCES plugin.cpp LINK common::onednn common::model)
