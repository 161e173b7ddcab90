perfhost_add_plugin(pytorch_parser
  SOURCES capture.cpp collective.cpp device.cpp host.cpp operator.cpp plugin.cpp profile.cpp
          records.cpp remarks.cpp replays.cpp setup.cpp timeline.cpp
          work/arguments.cpp work/attention.cpp work/convolutions.cpp work/models.cpp
          work/products.cpp work/serving.cpp work/tensor_ops.cpp work/traffic.cpp work/types.cpp
  LINK common::model common::present common::chrome_trace common::base)
set_target_properties(pytorch_parser PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
