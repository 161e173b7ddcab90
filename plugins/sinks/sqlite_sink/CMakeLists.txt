find_package(SQLite3 REQUIRED)
perfhost_add_plugin(sqlite_sink SOURCES database.cpp plugin.cpp
                    LINK common::present SQLite::SQLite3 common::base)
