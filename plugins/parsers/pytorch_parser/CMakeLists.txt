perfhost_add_plugin(pytorch_parser
  SOURCES collective.cpp device.cpp host.cpp operator.cpp plugin.cpp profile.cpp records.cpp
          remarks.cpp timeline.cpp work.cpp
  LINK common::model common::present common::chrome_trace common::base)
