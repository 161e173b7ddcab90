perfhost_add_plugin(openvino_parser
  SOURCES counter.cpp exec_type.cpp plugin.cpp
  LINK common::table common::model common::base)
