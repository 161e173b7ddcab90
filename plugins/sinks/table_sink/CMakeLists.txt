perfhost_add_plugin(table_sink
  SOURCES display.cpp fit.cpp print.cpp readable.cpp table_sink.cpp totals.cpp
  LINK common::export fmt::fmt)
