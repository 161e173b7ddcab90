find_package(simdjson REQUIRED)
perfhost_add_plugin(trtexec_parser
  SOURCES layers.cpp plugin.cpp profile.cpp setup.cpp
  LINK common::gpu common::model simdjson::simdjson)
