perfhost_add_common(model
  SOURCES attention.cpp convolution.cpp dims.cpp keyed.cpp operators.cpp tensors.cpp work.cpp
  LINK common::base)
