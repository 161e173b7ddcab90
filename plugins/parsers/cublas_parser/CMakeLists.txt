perfhost_add_plugin(cublas_parser SOURCES api_log.cpp lt_log.cpp plugin.cpp types.cpp LINK common::rocm)
