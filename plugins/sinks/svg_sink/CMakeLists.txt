perfhost_add_plugin(svg_sink SOURCES chart.cpp plugin.cpp LINK common::present)
