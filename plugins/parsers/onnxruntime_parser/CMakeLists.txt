perfhost_add_plugin(onnxruntime_parser
  SOURCES join.cpp model_file.cpp node.cpp plugin.cpp profile.cpp
  LINK common::model common::chrome_trace common::protobuf common::base)
