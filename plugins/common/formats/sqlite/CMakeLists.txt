find_package(SQLite3 REQUIRED GLOBAL)
perfhost_add_common(sqlite SOURCES database.cpp LINK common::base SQLite::SQLite3)
