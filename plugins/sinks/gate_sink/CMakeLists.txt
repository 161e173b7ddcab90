perfhost_add_plugin(gate_sink
  SOURCES junit.cpp plugin.cpp
  LINK fmt::fmt common::expression common::present common::base)
