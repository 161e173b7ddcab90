perfhost_add_plugin(steps SOURCES answer.cpp measure.cpp plugin.cpp
  LINK common::present common::recording common::base)
