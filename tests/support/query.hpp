// Asks SQLite, which also serves as an independent reader of JSON.
#pragma once

#include <sqlite3.h>

#include "support/run.hpp"

namespace perfhost::test {

/// The rows of `sql`, each with `|` between its cells. `?1` in it stands for `parameter`.
inline Words query(const std::string& path, const std::string& sql,
                   const std::string& parameter = {}) {
  sqlite3* database = nullptr;
  sqlite3_open_v2(path.c_str(), &database, SQLITE_OPEN_READONLY, nullptr);
  sqlite3_stmt* statement = nullptr;
  sqlite3_prepare_v2(database, sql.c_str(), -1, &statement, nullptr);
  if (!parameter.empty()) sqlite3_bind_text(statement, 1, parameter.c_str(), -1, SQLITE_STATIC);
  Words rows;
  int status = 0;
  while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
    std::string& row = rows.emplace_back();
    for (int i = 0; i < sqlite3_column_count(statement); ++i) {
      const auto* cell = reinterpret_cast<const char*>(sqlite3_column_text(statement, i));
      row.append(i > 0 ? "|" : "").append(cell != nullptr ? cell : "null");
    }
  }
  EXPECT_EQ(status, SQLITE_DONE) << sqlite3_errmsg(database);
  sqlite3_finalize(statement);
  sqlite3_close(database);
  return rows;
}

}  // namespace perfhost::test
