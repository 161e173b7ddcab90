perfhost_add_plugin(tensile_eff
  SOURCES gpu.cpp plugin.cpp tiles.cpp
  LINK common::devices common::base)
