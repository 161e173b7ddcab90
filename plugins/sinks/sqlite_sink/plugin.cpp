#include <fmt/format.h>

#include <optional>
#include <perfhost/sink.hpp>
#include <set>

#include "common/base/text.hpp"
#include "common/formats/sqlite/database.hpp"
#include "common/present/chosen.hpp"

namespace perfhost::sqlite {
namespace {

// The layout is described in docs/outputs.md. Users keep these files: a change that an old query
// would notice needs a new version.
constexpr int layout_version = 1;
constexpr int application_id = 0x70657266;  // "perf"

std::string_view sql_type(Type type) {
  if (type == Type::text) return "TEXT";
  return type == Type::real ? "REAL" : "INTEGER";
}

class SqliteSink {
 public:
  static constexpr About about{"sqlite_sink", "Writes records to a new SQLite database", R"(
The database has one table, with a row for each record in order and a column for each of its
columns: `INTEGER` (also for bools, as 0 and 1), `REAL` or `TEXT`. `PRAGMA user_version` is 1 for
this layout. A file that is already there is replaced once the run has succeeded.

SQL ignores the case of names, so of two columns such as `m` and `M` the second becomes `M_2`.
SQLite stores NaN as null, and allows 2,000 columns.)"};

  struct Options {
    OutputPath path;
    std::vector<std::string> columns;
    std::string table = "records";
    void declare(auto& option) {
      option("path", path, "file to write").required();
      option("columns", columns, present::columns_help);
      option("table", table, "name of the table");
    }
  };

  SqliteSink(const Options& options, Binder& binder)
      : out_(binder.stage().output(options.path)),
        columns_(present::choose_columns(binder, options.columns)),
        table_(identifier(options.table)) {
    if (options.path.value == "-") {
      throw OptionError("path", "a database cannot go to standard output; name a file, as with -o");
    }
    if (options.table.empty() || to_lower(options.table).starts_with("sqlite_")) {
      throw OptionError(
          "table", fmt::format("SQLite does not allow a table named {}", in_quotes(options.table)));
    }
    make_names_distinct(binder.stage());
  }

  void consume(const Batch& batch) try {
    if (!insert_) create();
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        insert_->bind(i, batch[columns_[i].index].value(row));
      }
      insert_->run();
    }
  } catch (const Error& fault) {
    fail(fault);
  }

  void finish() try {
    if (!insert_) create();
    database_->execute("COMMIT");
    insert_.reset();
    database_.reset();
  } catch (const Error& fault) {
    fail(fault);
  }

 private:
  [[noreturn]] void fail(const Error& fault) const {
    throw Error(fmt::format("{}: {}", in_quotes(out_.path()), fault.what()));
  }

  void make_names_distinct(const Reporter& reporter) {
    std::set<std::string> taken;
    for (present::Chosen& column : columns_) {
      const std::string wanted = column.field.name;
      for (int copy = 2; !taken.insert(to_lower(column.field.name)).second; ++copy) {
        column.field.name = wanted + '_' + std::to_string(copy);
      }
      if (column.field.name == wanted) continue;
      reporter.note(fmt::format("SQL ignores case, so column {} is written as {}",
                                in_quotes(wanted), in_quotes(column.field.name)));
    }
  }

  void create() {
    std::string definitions;
    std::string parameters;
    for (const present::Chosen& column : columns_) {
      append_item(definitions, ", ", identifier(column.field.name) + ' ');
      definitions += sql_type(column.field.type);
      parameters += parameters.empty() ? "?" : ", ?";
    }
    database_.emplace(out_.temporary_file());
    // The host discards the file if the run fails, so a journal would protect nothing.
    database_->execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN");
    database_->execute(fmt::format("PRAGMA user_version = {}", layout_version));
    database_->execute(fmt::format("PRAGMA application_id = {}", application_id));
    database_->execute(fmt::format("CREATE TABLE {} ({})", table_, definitions));
    insert_ = database_->prepare(fmt::format("INSERT INTO {} VALUES ({})", table_, parameters));
  }

  Output& out_;
  std::vector<present::Chosen> columns_;
  std::string table_;
  std::optional<Database> database_;
  std::optional<Statement> insert_;
};

}  // namespace
}  // namespace perfhost::sqlite

PERFHOST_SINK(perfhost::sqlite::SqliteSink)
