perfhost_add_common(text SOURCES text.cpp)
