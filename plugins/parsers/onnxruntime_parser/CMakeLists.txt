perfhost_add_plugin(onnxruntime_parser
  SOURCES node.cpp plugin.cpp profile.cpp
  LINK common::model common::chrome_trace common::base)
