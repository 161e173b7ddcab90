#include "common/formats/sqlite/database.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <perfhost/error.hpp>

#include "common/base/text.hpp"

namespace perfhost::sqlite {
namespace {

void check(int status, sqlite3* database) {
  if (status == SQLITE_OK || status == SQLITE_DONE) return;
  const std::string cause = printable(sqlite3_errmsg(database));
  if (sqlite3_db_readonly(database, "main") != 1)
    throw Error("cannot write the database: " + cause);
  throw Error(fmt::format("the database is cut or damaged ({}); copy or export it again", cause));
}

/// `immutable` keeps SQLite from making a journal or a lock beside the file.
std::string immutable_uri(const std::string& path) {
  std::string uri = "file:";
  for (const unsigned char c : path) uri += fmt::format("%{:02X}", c);
  return uri + "?immutable=1";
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

bool Statement::next() {
  const int status = sqlite3_step(statement_.get());
  if (status == SQLITE_ROW) return true;
  check(status, sqlite3_db_handle(statement_.get()));
  return false;
}

std::string Statement::text(int column) const {
  const auto* const bytes =
      reinterpret_cast<const char*>(sqlite3_column_text(statement_.get(), column));
  return to_utf8({bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))});
}

Database::Database(const std::string& path, Access access) {
  // Debian's SQLite takes a name that starts with "file:" for a URI.
  const std::string file = path.starts_with('/') ? path : "./" + path;
  const bool writes = access == Access::write;
  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2((writes ? file : immutable_uri(file)).c_str(), &opened,
                      SQLITE_OPEN_NOMUTEX |
                          (writes ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY | SQLITE_OPEN_URI),
                      nullptr);
  database_.reset(opened);
  check(status, opened);
  if (!writes) distrust(path);
}

// See https://sqlite.org/security.html.
void Database::distrust(const std::string& path) {
  constexpr int longest_value = 16 << 20;
  for (const int feature : {SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER,
                            SQLITE_DBCONFIG_TRUSTED_SCHEMA})
    check(sqlite3_db_config(database_.get(), feature, 0, nullptr), database_.get());
  check(sqlite3_db_config(database_.get(), SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr), database_.get());
  sqlite3_limit(database_.get(), SQLITE_LIMIT_LENGTH, longest_value);
  execute("PRAGMA cell_size_check = ON");
  Statement size =
      prepare("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
  if (size.next() && std::cmp_less(std::filesystem::file_size(path), size.integer(0)))
    throw Error("the database is cut or damaged (it ends within a page); copy or export it again");
}

std::vector<std::string> Database::tables() const {
  std::vector<std::string> names;
  for (Statement rows = prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND sql LIKE "
                                "'CREATE TABLE%' ORDER BY 1");
       rows.next();)
    names.push_back(rows.text(0));
  return names;
}

Database::Columns::Columns(const Database& database, std::string table) : table_(std::move(table)) {
  Statement rows = database.prepare("SELECT name FROM pragma_table_xinfo(?) WHERE hidden = 0");
  rows.bind(0, Value(table_));
  while (rows.next()) stored_.push_back(rows.text(0));
}

std::string Database::Columns::required(std::string_view name) const {
  if (is_among(name, stored_)) return identifier(name);
  throw Error(fmt::format(
      "its table {} has no column {}, so it is of another tool or version; export it again",
      in_quotes(table_), in_quotes(name)));
}

std::string Database::Columns::optional(std::string_view name) const {
  return is_among(name, stored_) ? identifier(name) : "NULL";
}

void Database::execute(const std::string& sql) {
  check(sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr), database_.get());
}

}  // namespace perfhost::sqlite
