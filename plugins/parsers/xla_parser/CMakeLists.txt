perfhost_add_plugin(xla_parser
  SOURCES event.cpp hlo.cpp instruction.cpp plugin.cpp products.cpp profile.cpp runs.cpp
          tensorflow.cpp timing.cpp trace_json.cpp writer.cpp xplane.cpp
  LINK common::protobuf common::chrome_trace common::gpu common::model)
