find_package(Boost 1.74 REQUIRED)
perfhost_add_plugin(sort SOURCES plugin.cpp LINK common::relational Boost::headers)
