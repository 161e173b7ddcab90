perfhost_add_plugin(onnxruntime_parser
  SOURCES node.cpp plugin.cpp profile.cpp
  LINK common::operators common::shapes common::trace fmt::fmt common::text)
