// As much of SQLite as writing a new file, or reading a stranger's, takes. Failures are thrown as
// Error.
#pragma once

#include <sqlite3.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <perfhost/value.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::sqlite {

constexpr bool is_database(std::string_view head) {
  return head.starts_with(std::string_view("SQLite format 3\0", 16));
}

/// Any text as the name of a table or column.
std::string identifier(std::string_view name);

class Statement {
 public:
  Statement(sqlite3* database, const std::string& sql);

  /// Parameters count from 0. Text must stay valid until run() returns.
  void bind(std::size_t parameter, const Value& value);
  void run();

  /// Goes to the next row of a query. After the last it gives false, and may be used again.
  bool next();
  void reset() { sqlite3_reset(statement_.get()); }

  // Columns count from 0.
  /// 0 for null.
  std::int64_t integer(int column) const { return sqlite3_column_int64(statement_.get(), column); }
  std::optional<std::int64_t> optional_integer(int column) const {
    return sqlite3_column_type(statement_.get(), column) != SQLITE_NULL
               ? std::optional(integer(column))
               : std::nullopt;
  }
  double real(int column) const { return sqlite3_column_double(statement_.get(), column); }
  /// As UTF-8; empty for null.
  std::string text(int column) const;

 private:
  std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> statement_{nullptr, sqlite3_finalize};
};

class Database {
 public:
  enum class Access : std::uint8_t {
    write,
    /// Nothing is written, not even a lock, and none of the file's views, triggers or computed
    /// columns is run. Throws if it is cut.
    untrusted,
  };

  explicit Database(const std::string& path, Access access = Access::write);

  void execute(const std::string& sql);
  Statement prepare(const std::string& sql) const { return {database_.get(), sql}; }

  /// Those that hold their own rows: no views, and no virtual tables.
  std::vector<std::string> tables() const;

  /// The columns of a table as a query names them.
  class Columns {
   public:
    Columns(const Database& database, std::string table);

    /// Throws, as for a foreign file, if the table lacks it.
    std::string required(std::string_view name) const;
    /// NULL if the table lacks it.
    std::string optional(std::string_view name) const;

   private:
    std::string table_;
    std::vector<std::string> stored_;
  };

 private:
  void distrust(const std::string& path);

  std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)> database_{nullptr, sqlite3_close_v2};
};

}  // namespace perfhost::sqlite
