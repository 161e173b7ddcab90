perfhost_add_common(operators SOURCES operators.cpp)
