perfhost_add_plugin(table_sink
  SOURCES display.cpp fit.cpp markdown.cpp plugin.cpp print.cpp totals.cpp
  LINK common::present common::base)
