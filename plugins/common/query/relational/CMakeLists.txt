perfhost_add_common(relational SOURCES gather.cpp key_index.cpp names.cpp LINK common::base)
