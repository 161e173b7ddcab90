pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET GLOBAL re2)
perfhost_add_plugin(regex_parser SOURCES columns.cpp matcher.cpp plugin.cpp LINK common::base PkgConfig::RE2)
