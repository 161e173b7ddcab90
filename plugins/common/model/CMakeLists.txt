perfhost_add_common(model
  SOURCES convolution.cpp data_type.cpp dims.cpp keyed.cpp operators.cpp work.cpp
  LINK common::base)
