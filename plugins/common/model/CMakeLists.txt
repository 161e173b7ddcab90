perfhost_add_common(model
  SOURCES convolution.cpp dims.cpp keyed.cpp operators.cpp tensors.cpp work.cpp
  LINK common::base)
