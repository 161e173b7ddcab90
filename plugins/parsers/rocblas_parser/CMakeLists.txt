perfhost_add_plugin(rocblas_parser
  SOURCES calls.cpp header_columns.cpp plugin.cpp
  LINK common::rocm common::base)
