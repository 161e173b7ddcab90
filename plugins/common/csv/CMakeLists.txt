perfhost_add_common(csv SOURCES cell.cpp)
