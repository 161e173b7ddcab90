// As much of SQLite as writing a new file takes. Failures are thrown as Error.
#pragma once

#include <sqlite3.h>

#include <memory>
#include <perfhost/value.hpp>
#include <string>
#include <string_view>

namespace perfhost::sqlite {

/// Any text as the name of a table or column.
std::string identifier(std::string_view name);

class Statement {
 public:
  Statement(sqlite3* database, const std::string& sql);

  /// Parameters count from 0. Text must stay valid until run() returns.
  void bind(std::size_t parameter, const Value& value);
  void run();

 private:
  std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> statement_{nullptr, sqlite3_finalize};
};

class Database {
 public:
  explicit Database(const std::string& path);

  void execute(const std::string& sql);
  Statement prepare(const std::string& sql) { return {database_.get(), sql}; }

 private:
  std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)> database_{nullptr, sqlite3_close_v2};
};

}  // namespace perfhost::sqlite
