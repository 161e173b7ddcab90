perfhost_add_common(table SOURCES cells.cpp csv.cpp headings.cpp LINK common::base)
