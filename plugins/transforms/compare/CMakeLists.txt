perfhost_add_plugin(compare
  SOURCES comparison.cpp matching.cpp measure.cpp plugin.cpp
  LINK fmt::fmt common::present common::profile)
