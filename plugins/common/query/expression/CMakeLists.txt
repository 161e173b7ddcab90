pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET GLOBAL re2)

perfhost_add_common(expression
  SOURCES compiler.cpp expression.cpp functions.cpp source.cpp text_functions.cpp
  LINK common::relational PkgConfig::RE2 common::base)
