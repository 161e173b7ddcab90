perfhost_add_common(table SOURCES cells.cpp csv.cpp LINK common::base)
