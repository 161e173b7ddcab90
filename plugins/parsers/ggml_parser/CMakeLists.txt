perfhost_add_plugin(ggml_parser
  SOURCES backend_ops.cpp operation.cpp plugin.cpp vulkan.cpp
  LINK common::model common::base)
