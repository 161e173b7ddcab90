find_package(SQLite3 REQUIRED)
perfhost_add_plugin(sqlite_sink SOURCES database.cpp sqlite_sink.cpp
                    LINK common::export SQLite::SQLite3)
