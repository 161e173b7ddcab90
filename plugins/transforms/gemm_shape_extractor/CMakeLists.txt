perfhost_add_plugin(gemm_shape_extractor SOURCES attention.cpp plugin.cpp problem.cpp products.cpp
  LINK common::onednn common::model)
