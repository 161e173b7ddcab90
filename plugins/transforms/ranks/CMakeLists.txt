perfhost_add_plugin(ranks SOURCES conduct.cpp plugin.cpp straggler.cpp
  LINK common::present common::recording common::base)
