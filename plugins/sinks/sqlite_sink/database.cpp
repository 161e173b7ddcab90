#include "database.hpp"

#include <fmt/format.h>

#include <perfhost/error.hpp>

namespace perfhost::sqlite {
namespace {

void check(int status, sqlite3* database) {
  if (status == SQLITE_OK || status == SQLITE_DONE) return;
  throw Error(fmt::format("cannot write the database: {}", printable(sqlite3_errmsg(database))));
}

int bind_value(sqlite3_stmt* statement, int place, const Value& value) {
  if (value.is_null()) return sqlite3_bind_null(statement, place);
  if (value.type() == Type::real) return sqlite3_bind_double(statement, place, value.real());
  if (value.type() != Type::text) return sqlite3_bind_int64(statement, place, value.integer());
  const std::string_view text = value.text().empty() ? "" : value.text();  // no data would be null
  return sqlite3_bind_text64(statement, place, text.data(), text.size(), SQLITE_STATIC,
                             SQLITE_UTF8);
}

}  // namespace

std::string identifier(std::string_view name) {
  std::string quoted = "\"";
  for (const char c : name) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

Statement::Statement(sqlite3* database, const std::string& sql) {
  sqlite3_stmt* prepared = nullptr;
  check(sqlite3_prepare_v2(database, sql.c_str(), -1, &prepared, nullptr), database);
  statement_.reset(prepared);
}

void Statement::bind(std::size_t parameter, const Value& value) {
  check(bind_value(statement_.get(), static_cast<int>(parameter) + 1, value),
        sqlite3_db_handle(statement_.get()));
}

void Statement::run() {
  check(sqlite3_step(statement_.get()), sqlite3_db_handle(statement_.get()));
  sqlite3_reset(statement_.get());
}

Database::Database(const std::string& path) {
  // Debian's SQLite takes a name that starts with "file:" for a URI.
  const std::string file = path.starts_with('/') ? path : "./" + path;
  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2(file.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(opened);
  check(status, opened);
}

void Database::execute(const std::string& sql) {
  check(sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr), database_.get());
}

}  // namespace perfhost::sqlite
