find_package(Boost 1.74 REQUIRED)
perfhost_add_plugin(trend
  SOURCES cause.cpp change_points.cpp history.cpp plugin.cpp
  LINK common::present common::comparison Boost::headers)
