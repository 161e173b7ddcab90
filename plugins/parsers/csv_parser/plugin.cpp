#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <perfhost/parser.hpp>
#include <set>

#include "common/base/text.hpp"
#include "common/formats/table/csv.hpp"
#include "layout.hpp"
#include "names.hpp"
#include "row.hpp"

namespace perfhost::csv {
namespace {

struct CsvOptions {
  std::optional<std::string> delimiter;
  std::optional<std::string> decimal;
  std::vector<std::string> columns;
  std::optional<std::string> time_unit;
  std::vector<std::string> types;
  bool lookup = false;

  void declare(auto& option) {
    option("delimiter", delimiter, "the character between cells, or tab; by default it is found");
    option("decimal", decimal, "the decimal mark; by default it is found").choices({".", ","});
    option("columns", columns, "names for headings, such as \"time_ms = Duration (us)\"");
    option("time_unit", time_unit, "unit of the cells read as time_ms and start_ms")
        .choices({"s", "ms", "us", "ns"});
    option("types", types, "types in place of those found, such as \"stride = text\"");
    option("lookup", lookup, "the rows are no calls, as in a table to join, so they need no time");
  }
};

std::vector<Assignment> assignments(const char* option, const std::vector<std::string>& items,
                                    std::string_view form) {
  std::vector<Assignment> all;
  for (const std::string& item : items) {
    const auto [name, value] = cut(item, '=');
    if (trim(name).empty() || trim(value).empty()) {
      throw OptionError(option, fmt::format("{} is not of the form '{}'", in_quotes(item), form));
    }
    all.push_back({std::string(trim(name)), std::string(trim(value))});
  }
  return all;
}

/// Reads the heads of all inputs, and settles the columns that they have between them.
class Tables {
 public:
  Tables(const CsvOptions& options, Binder& binder) : is_lookup_(options.lookup) {
    Overrides overrides{.headings = assignments("columns", options.columns, "name = heading")};
    if (options.delimiter) overrides.delimiters = {delimiter_from(*options.delimiter)};
    if (options.decimal) overrides.decimal = options.decimal->front();
    if (options.time_unit) overrides.time_unit = time_unit(*options.time_unit);

    for (const Term& term : record_terms) place(std::string(term.name));
    for (std::size_t input = 0; input < binder.input_count(); ++input) {
      const std::string_view head = binder.peek(input, sampled_bytes);
      layouts_.push_back(find_layout(undecorated(head), head.size() < sampled_bytes, overrides));
      for (SourceColumn& column : layouts_.back().columns) {
        column.output = place(column.name);
        auto& type = found_[column.output].type;
        if (column.type) type = common_type(type.value_or(*column.type), *column.type);
      }
    }
    for (const SourceColumn& column : found_) schema_.push_back(field_for(column));
    for (const Assignment& assignment : assignments("types", options.types, "name = type"))
      retype(assignment);
    for (const Field& field : schema_) binder.add(field);
  }

  const TableLayout& layout(std::size_t input) const { return layouts_[input]; }
  bool is_lookup() const { return is_lookup_; }
  const Schema& schema() const { return schema_; }
  std::size_t column(const std::string& name) const { return places_.at(name); }

 private:
  static constexpr std::size_t sampled_bytes = std::size_t{8} << 20U;

  std::size_t place(const std::string& name) {
    const auto [entry, is_new] = places_.emplace(name, found_.size());
    if (is_new) found_.push_back({name});
    return entry->second;
  }

  static Field field_for(const SourceColumn& column) {
    if (const Term* term = find_term(column.name)) return term->field();
    const Term* unreserved = find_unreserved_term(column.name);
    if (unreserved != nullptr && !column.type) return unreserved->field();
    const auto customary = customary_type(column.name);
    Type type = column.type.value_or(customary.value_or(Type::text));
    if (type == Type::integer && customary != Type::boolean) type = customary.value_or(type);
    return {column.name, type, Fold::same, "a column of the table"};
  }

  void retype(const Assignment& assignment) {
    if (!places_.contains(assignment.name) || find_term(assignment.name) != nullptr) {
      throw OptionError("types",
                        fmt::format("{} is not one of the table's own columns, so it takes no type",
                                    in_quotes(assignment.name)));
    }
    for (const Type type : {Type::boolean, Type::integer, Type::real, Type::text}) {
      if (name_of(type) != assignment.value) continue;
      schema_[column(assignment.name)].type = type;
      return;
    }
    throw OptionError("types", fmt::format("{} is no type; use bool, int, float or text",
                                           in_quotes(assignment.value)));
  }

  bool is_lookup_;
  std::vector<TableLayout> layouts_;
  std::vector<SourceColumn> found_;
  std::map<std::string, std::size_t> places_;
  Schema schema_;
};

class CsvParser {
 public:
  static constexpr About about{"csv_parser", "Reads tables: your own, and perfhost's CSV", R"(
Finds the delimiter (comma, semicolon, tab or bar), the header below any titles, and the decimal
mark. What `csv_sink` wrote is read back without loss.

A heading that names a record column, in any case, fills it. Without `time_ms`, a heading such as
`Duration (us)` or `latency_ns` is read as the time of one call; cells may also carry their own
unit. `columns` maps any other heading. Where the table has no such column, `source` and `line` say
where the row stands, `calls` is 1 and `event` is `exec`.

Other columns keep their headings, and get the type that fits their cells in the first 8 MiB. A row
with the wrong number of cells, or with a cell that does not fit its type, is malformed. Blank rows,
repeated headers and a row that starts with `Total` are skipped. A row may take 16 MiB.)"};

  using Options = CsvOptions;
  using Setup = Tables;
  // Every column is settled at bind.
  struct Kernel : All<> {};
  struct Call {
    void declare(auto& /*column*/) {}
  };
  using Out = Records<Kernel, Call>;

  static constexpr bool is_fallback = true;

  static int score(std::string_view head) {
    const auto header = find_header(head.substr(0, std::size_t{64} << 10U), usual_delimiters);
    if (!header || header->filled < 2) return 0;
    if (header->known >= 2) return 10;
    return header->heads_numbers ? 1 + static_cast<int>(header->known) : 0;
  }

  CsvParser(const Tables& tables, const Input& input)
      : schema_(tables.schema()),
        layout_(tables.layout(input.index)),
        row_(layout_.header.delimiter),
        expects_times_(!tables.is_lookup()) {
    const auto if_absent = [&](const std::string& name) {
      const bool has = std::ranges::count(layout_.columns, name, &SourceColumn::name) > 0;
      return has ? no_column : tables.column(name);
    };
    defaults_ = {{if_absent("source"), Value(input.name)},
                 {if_absent("event"), Value(std::string_view("exec"))},
                 {if_absent("calls"), Value(std::int64_t{1})}};
    std::erase_if(defaults_, [](const auto& cell) { return cell.first == no_column; });
    line_column_ = if_absent("line");
    may_have_total_ = if_absent("time_ms") == no_column && line_column_ != no_column;
  }

  void bytes(std::string_view piece, Out& records) {
    if (!layout_.fault.empty()) throw Error(layout_.fault);
    pending_ += piece;
    read_rows(false, records);
    if (pending_.size() > max_row_bytes) {
      throw Error(fmt::format("the row in line {} is longer than 16 MiB; is a quote left open?",
                              row_.line() + row_.lines()));
    }
  }

  void finish(Out& records) {
    const bool lacks_newline = !trim(pending_).empty() && !pending_.ends_with('\r');
    read_rows(true, records);
    if (lacks_newline) {
      records.warn_at(row_.line(), "the last line has no newline, so it may be cut short");
    }
    for (const std::string& assumption : layout_.assumptions) records.note(assumption);
    if (expects_times_ &&
        std::ranges::count(layout_.columns, "time_ms", &SourceColumn::name) == 0) {
      records.warn_at(0, fmt::format("none of the headings {} is a time, so the rows have none; "
                                     "call one time_ms, or map it with the option columns",
                                     in_quotes(join_nonempty(layout_.header.headings))));
    }
  }

 private:
  static constexpr std::size_t max_row_bytes = std::size_t{16} << 20U;

  void read_rows(bool complete, Out& records) {
    std::string_view rest = pending_;
    while (row_.read(rest, complete)) {
      if (const char* reason = reason_to_skip(records)) {
        records.skip(reason, row_.lines());
        continue;
      }
      try {
        add_record(records);
      } catch (const Malformed& fault) {
        refuse_another_header();
        records.malformed(fault.what(), fault.detail(), row_.line());
      }
    }
    pending_.erase(0, pending_.size() - rest.size());
  }

  bool repeats_header() const {
    const auto& headings = layout_.header.headings;
    const auto is_same = [](std::string_view heading, const Cell& cell) {
      return heading.size() == cell.text.size() && to_lower(heading) == to_lower(cell.text);
    };
    return row_.has_width(headings.size()) &&
           std::equal(headings.begin(), headings.end(), row_.cells().begin(), is_same);
  }

  /// Its rows would be read under the first one's names and units.
  void refuse_another_header() const {
    std::set<std::string> names;
    for (const Cell& cell : row_.cells()) {
      if (!cell.text.empty() && is_digit(cell.text.front())) return;
      if (!record_column(cell.text).empty() || names_a_time(cell.text))
        names.insert(to_lower(cell.text));
    }
    if (names.size() < 2) return;
    throw Error(fmt::format("line {} is the header of another table; put each in a file of its own",
                            row_.line()));
  }

  const char* reason_to_skip(const Out& records) const {
    const HeaderRow& header = layout_.header;
    if (row_.is_blank()) return "blank";
    if (row_.line() < header.line) return "title";
    if (row_.line() <= header.last_line || repeats_header()) return "header";
    std::string_view first = row_.cells().front().text;
    if (row_.cells().size() == 1 && header.filled > 1 && first.starts_with('#')) return "comment";
    consume_suffix(first, ":");
    if (may_have_total_ &&
        (first == "Total" || first == "Totals" || first == "TOTAL" || first == "Grand Total")) {
      records.warn_at(row_.line(), "left out a row of totals, which would count twice", "total");
      return "total";
    }
    return nullptr;
  }

  void add_record(Out& records) {
    const auto& columns = layout_.columns;
    if (row_.is_unclosed()) {
      throw Malformed("unclosed quote",
                      fmt::format("the last {} lines are within one pair of quotes", row_.lines()));
    }
    if (!row_.has_width(columns.size())) {
      throw Malformed("wrong number of cells",
                      fmt::format("{} cells under {} headings: {}", row_.cells().size(),
                                  columns.size(), in_quotes(row_.raw())));
    }
    if (contains(row_.raw(), "\x1b[")) {
      records.warn_at(row_.line(), "a row has colour codes, which are kept as text", "colours");
    }
    values_.clear();
    for (std::size_t i = 0; i < columns.size(); ++i) {
      values_.push_back(convert(row_.cells()[i].text, columns[i]));
    }
    for (std::size_t i = 0; i < columns.size(); ++i) records.set(columns[i].output, values_[i]);
    for (const auto& [column, value] : defaults_) records.set(column, value);
    if (line_column_ != no_column) records.set(line_column_, Value(row_.line()));
    records.add({}, {});
  }

  Value convert(std::string_view text, const SourceColumn& column) const {
    if (text.empty()) return {};
    const Type type = schema_[column.output].type;
    Value value;
    switch (type) {
      case Type::text: return Value(unguarded(text));
      case Type::boolean: value = Value(read_boolean(text)); break;
      case Type::integer: value = Value(read_integer(text, column.decimal)); break;
      case Type::real: value = Value(read_measure(text, column)); break;
    }
    if (!value.is_null() || is_placeholder(unguarded(text))) return value;
    const bool is_own = find_term(column.name) == nullptr;
    throw Malformed(
        "cell of the wrong type",
        fmt::format("{} in column {} is no {}{}", in_quotes(text), in_quotes(column.name),
                    name_of(type), is_own ? "; the option types sets another" : ""));
  }

  static std::optional<double> read_measure(std::string_view text, const SourceColumn& column) {
    if (!column.unit) return read_real(text, column.decimal);
    const TimeUnit unit = take_time_unit(text).value_or(*column.unit);
    const auto time = read_real(text, column.decimal);
    return time ? std::optional(unit.to_ms(*time)) : std::nullopt;
  }

  const Schema& schema_;
  const TableLayout& layout_;
  Row row_;
  bool expects_times_;
  std::string pending_;  // the start of a row that the next piece goes on with
  std::vector<Value> values_;
  std::vector<std::pair<std::size_t, Value>> defaults_;
  std::size_t line_column_ = no_column;
  bool may_have_total_ = false;
};

}  // namespace
}  // namespace perfhost::csv

PERFHOST_PARSER(perfhost::csv::CsvParser)
