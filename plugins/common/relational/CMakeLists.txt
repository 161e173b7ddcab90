perfhost_add_common(relational SOURCES key_index.cpp names.cpp)
