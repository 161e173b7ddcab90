perfhost_add_common(timeline SOURCES intervals.cpp lanes.cpp launches.cpp spans.cpp LINK common::base)
