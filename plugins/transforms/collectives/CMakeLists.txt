perfhost_add_plugin(collectives SOURCES plugin.cpp tally.cpp
  LINK common::present common::recording common::base)
