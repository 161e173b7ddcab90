perfhost_add_common(shapes SOURCES convolution.cpp data_type.cpp dims.cpp keyed.cpp work.cpp)
