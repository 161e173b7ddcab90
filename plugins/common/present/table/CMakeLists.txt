perfhost_add_common(sheet SOURCES builder.cpp totals.cpp LINK common::present)
