perfhost_add_common(cells SOURCES cells.cpp)
