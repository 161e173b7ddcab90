perfhost_add_plugin(compare
  SOURCES answer.cpp judgement.cpp largest.cpp pairing.cpp plugin.cpp rows.cpp settings.cpp
  LINK common::present common::comparison)
