find_package(simdjson REQUIRED)
perfhost_add_plugin(snapshot_parser SOURCES plugin.cpp LINK common::timeline simdjson::simdjson)
