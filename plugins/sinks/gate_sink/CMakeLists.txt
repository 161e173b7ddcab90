perfhost_add_plugin(gate_sink
  SOURCES junit.cpp plugin.cpp
  LINK common::expression common::present common::base)
