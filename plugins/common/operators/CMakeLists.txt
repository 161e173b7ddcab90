perfhost_add_common(operators SOURCES operators.cpp LINK common::text)
