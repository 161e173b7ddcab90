perfhost_add_plugin(pytorch_parser
  SOURCES device.cpp host.cpp operator.cpp plugin.cpp profile.cpp report.cpp work.cpp
  LINK common::model common::present common::chrome_trace common::base)
