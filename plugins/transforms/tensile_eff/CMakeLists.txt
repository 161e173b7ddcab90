perfhost_add_plugin(tensile_eff SOURCES plugin.cpp tiles.cpp LINK fmt::fmt)
