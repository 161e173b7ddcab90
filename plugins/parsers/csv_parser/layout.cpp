#include "layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <perfhost/lines.hpp>
#include <set>

#include "common/base/text.hpp"
#include "names.hpp"
#include "row.hpp"

namespace perfhost::csv {
namespace {

/// What the cells of a column have in common.
struct Evidence {
  std::optional<Type> with_point;  // the type, were the decimal mark a point
  std::optional<Type> with_comma;
  std::size_t numbers = 0;
  std::size_t need_point = 0;  // numbers with that mark alone
  std::size_t need_comma = 0;
  std::size_t with_unit = 0;
  std::string ambiguous;  // the first cell such as 1,234, with its line
};

Type type_of_cell(std::string_view text, char decimal) {
  if (read_boolean(text)) return Type::boolean;
  const bool is_code = text.size() > 1 && text[0] == '0' && is_digit(text[1]);  // 007
  if (is_code || !read_real(text, decimal)) return Type::text;
  const bool whole = text.find(decimal) == std::string_view::npos &&
                     text.find_first_of("eE") == std::string_view::npos;
  return whole && read_integer(text, decimal) ? Type::integer : Type::real;
}

void weigh(Evidence& evidence, const Cell& cell, bool quotes_mean_text, std::int64_t line) {
  std::string_view text = cell.text;
  if (text.empty() || is_placeholder(text)) return;
  const bool marked_as_text =
      cell.quoted && quotes_mean_text && (to_double(text) || read_boolean(text));
  const auto widen = [&](std::optional<Type>& type, char decimal) {
    if (type == Type::text) return;
    const Type found = marked_as_text ? Type::text : type_of_cell(text, decimal);
    type = common_type(type.value_or(found), found);
  };
  widen(evidence.with_point, '.');
  widen(evidence.with_comma, ',');

  if (take_time_unit(text)) ++evidence.with_unit;
  if (text.empty() || !is_digit(text.back())) return;
  const auto with_point = read_real(text, '.');
  const auto with_comma = read_real(text, ',');
  if (with_point || with_comma) ++evidence.numbers;
  if (with_point && !with_comma) ++evidence.need_point;
  if (with_comma && !with_point) ++evidence.need_comma;
  if (with_point && with_comma && evidence.ambiguous.empty() && contains(text, ",")) {
    evidence.ambiguous = fmt::format("{} in line {}", in_quotes(text), line);
  }
}

std::vector<Evidence> gather(std::string_view head, bool complete, const HeaderRow& header) {
  std::vector<Evidence> columns(header.headings.size());
  Row row(header.delimiter);
  while (row.read(head, complete)) {
    if (row.line() <= header.last_line || !row.has_width(columns.size())) continue;
    if (std::ranges::equal(header.headings, row.cells(), {}, {}, &Cell::text)) continue;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      weigh(columns[i], row.cells()[i], !header.all_quoted, row.line());
    }
  }
  return columns;
}

/// Gives columns their names. Each name is given once, and the stronger claim comes first.
class Namer {
 public:
  Namer(TableLayout& layout, const std::vector<Evidence>& evidence, const Overrides& overrides)
      : layout_(layout),
        headings_(layout.header.headings),
        evidence_(evidence),
        overrides_(overrides) {}

  void name_all() {
    layout_.columns.resize(headings_.size());
    for (const Assignment& assignment : overrides_.headings) assign(assignment);
    for (std::size_t i = 0; i < headings_.size(); ++i) {
      if (find_term(headings_[i]) != nullptr && suits(i, headings_[i])) claim(i, headings_[i]);
    }
    for (std::size_t i = 0; i < headings_.size(); ++i) {
      const std::string_view name = record_column(headings_[i]);
      if (!name.empty() && suits(i, name)) claim(i, name);
    }
    for (std::size_t i = 0; i < headings_.size(); ++i) offer_as_time(i);
    for (std::size_t i = 0; i < headings_.size(); ++i) point_out_time(i);
    for (std::size_t i = 0; i < headings_.size(); ++i) keep_heading(i);
  }

 private:
  bool claim(std::size_t column, std::string_view name) {
    if (!layout_.columns[column].name.empty() || !taken_.emplace(name).second) return false;
    layout_.columns[column].name = name;
    return true;
  }

  /// A column of words is not the vocabulary's `batch` or `line`, whatever it is called.
  bool suits(std::size_t column, std::string_view name) const {
    const Evidence& cells = evidence_[column];
    return name == "time_ms" || find_term(name)->type == Type::text || cells.numbers > 0 ||
           cells.with_point != Type::text;
  }

  void assign(const Assignment& assignment) {
    const auto found = std::ranges::find(headings_, assignment.value);
    if (found != headings_.end() && claim(found - headings_.begin(), assignment.name)) return;
    std::string all;
    for (const std::string& heading : headings_) append_item(all, ", ", heading);
    layout_.fault = fmt::format("no heading {} is left to read {} from; the header has {}",
                                in_quotes(assignment.value), assignment.name, in_quotes(all, 400));
  }

  void offer_as_time(std::size_t column) {
    const std::string& heading = headings_[column];
    const Evidence& cells = evidence_[column];
    if (taken_.contains("time_ms") || !names_a_time(heading) || cells.numbers == 0) return;
    if (!layout_.header.units[column] && !overrides_.time_unit && cells.with_unit < cells.numbers) {
      layout_.assumptions.push_back(
          fmt::format("{} has no unit, so it is not read as time_ms; set the option time_unit to "
                      "s, ms, us or ns",
                      in_quotes(heading)));
    } else if (claim(column, "time_ms")) {
      layout_.assumptions.push_back(
          fmt::format("reading {} as time_ms, the time of one call", in_quotes(heading)));
    }
  }

  /// Whether `Total Time (ns)` is that of one call is for the user to say.
  void point_out_time(std::size_t column) {
    const std::string& heading = headings_[column];
    if (taken_.contains("time_ms") || !layout_.columns[column].name.empty() ||
        evidence_[column].numbers == 0 || !layout_.header.units[column] ||
        heading.ends_with("_ms")) {
      return;
    }
    layout_.assumptions.push_back(
        fmt::format("no heading is read as time_ms; if {} is the time of one call, say so in the "
                    "option columns",
                    in_quotes(heading)));
  }

  void keep_heading(std::size_t column) {
    if (!layout_.columns[column].name.empty()) return;
    const std::string& heading = headings_[column];
    const std::string stem = heading.empty() ? fmt::format("column_{}", column + 1) : heading;
    std::string name = stem;
    int& copies = copies_.try_emplace(stem, 1).first->second;
    while (find_term(name) != nullptr || !claim(column, name)) {
      name = fmt::format("{}_{}", stem, ++copies);
    }
    if (name == stem) return;
    layout_.assumptions.push_back(fmt::format("reading column {}, {}, under the name {}",
                                              column + 1, in_quotes(heading), in_quotes(name)));
  }

  TableLayout& layout_;
  const std::vector<std::string>& headings_;
  const std::vector<Evidence>& evidence_;
  const Overrides& overrides_;
  std::set<std::string, std::less<>> taken_;
  std::map<std::string, int> copies_;  // of each heading
};

/// The vocabulary's numbers decide; other columns of numbers only where those do not.
void settle_decimal(TableLayout& layout, const std::vector<Evidence>& evidence) {
  std::string ambiguous;
  for (const bool standard : {true, false}) {
    std::size_t points = 0;
    std::size_t commas = 0;
    for (std::size_t i = 0; i < evidence.size(); ++i) {
      const Evidence& cells = evidence[i];
      const Term* term = find_term(layout.columns[i].name);
      const bool numeric = cells.with_point != Type::text || cells.with_comma != Type::text;
      if (standard ? term == nullptr || !is_number(term->type) : term != nullptr || !numeric) {
        continue;
      }
      points += cells.need_point;
      commas += cells.need_comma;
      const bool groups = term != nullptr && term->type == Type::integer;
      if (ambiguous.empty() && !groups) ambiguous = cells.ambiguous;
    }
    layout.decimal = commas > points ? ',' : '.';
    if (points + commas > 0) return;
  }
  if (ambiguous.empty()) return;
  if (layout.header.delimiter == ';') {
    layout.decimal = ',';
    layout.assumptions.push_back(fmt::format(
        "taking the comma of {} as a decimal mark; else set the option decimal to '.'", ambiguous));
  } else {
    layout.fault = fmt::format(
        "the comma of {} may mark decimals or thousands; set the option decimal to ',' or '.'",
        ambiguous);
  }
}

void settle_unit(TableLayout& layout, std::size_t index, const Evidence& cells,
                 const Overrides& overrides) {
  SourceColumn& column = layout.columns[index];
  const std::string& heading = layout.header.headings[index];
  const Term* term = find_term(column.name);
  if (term == nullptr || !column.name.ends_with("_ms")) return;
  const bool is_measured = column.name == "time_ms" || column.name == "start_ms";
  column.unit =
      is_measured && overrides.time_unit ? overrides.time_unit : layout.header.units[index];
  if (column.unit) return;
  column.unit = TimeUnit{};
  if (cells.with_unit < cells.numbers) {
    layout.assumptions.push_back(fmt::format(
        "taking {} to be in milliseconds; else set the option time_unit", in_quotes(heading)));
  }
}

/// What two rows both start with, digits aside, as far as it ends as a prefix does.
std::string_view shared_prefix(std::string_view header, std::string_view row, char delimiter) {
  if (row.starts_with(header)) return {};  // the header again
  std::size_t end = 0;
  for (std::size_t at = 0; at < std::min(header.size(), row.size()); ++at) {
    const char c = header[at];
    if (c == delimiter || c == '"' || (c != row[at] && !(is_digit(c) && is_digit(row[at])))) break;
    const std::string_view start = header.substr(0, at + 1);
    if (start.ends_with(": ") || start.ends_with("] ") || start.ends_with("| ") ||
        start.ends_with(">:") || start.ends_with("]:"))
      end = at + 1;
  }
  return header.substr(0, end);
}

/// Why the header is not as its program printed it; empty if it is. Colours and prefixes that the
/// SDK has not removed would end up in the first and last columns.
std::string decoration_of(std::string_view head, const HeaderRow& header) {
  Row row(header.delimiter);
  while (row.read(head, true) && row.line() < header.line) {
  }
  const std::string_view raw = trim(row.raw().substr(0, row.raw().find_first_of("\r\n")));
  // `name | time` looks like a line of docker compose.
  const bool is_cleaned = any_line(raw, [&](std::string_view line) { return line != raw; }) &&
                          (header.delimiter != '|' || contains(raw, "\x1b"));
  const auto shares_prefix = [&](std::string_view rows) {
    return shared_prefix(raw, trim(rows), header.delimiter).size() > 2;
  };
  const std::string_view later_rows = trim(cut(trim(head), '\n').after);
  if (!is_cleaned && !(shares_prefix(head) && (later_rows.empty() || shares_prefix(later_rows))))
    return {};
  return fmt::format(
      "the header {} has colour codes or a launcher's prefix; remove them from each line",
      in_quotes(raw));
}

}  // namespace

TableLayout find_layout(std::string_view head, bool complete, const Overrides& overrides) {
  constexpr std::size_t max_columns = 4096;
  auto header = find_header(head, overrides.delimiters);
  if (!header) {
    return {.fault = "found no header: a table needs a row of column names near its top"};
  }
  if (header->headings.size() > max_columns) {
    return {.fault = fmt::format("the header has {} columns, and the limit is {}",
                                 header->headings.size(), max_columns)};
  }
  if (std::string fault = decoration_of(head, *header); !fault.empty()) return {.fault = fault};
  TableLayout layout{.header = std::move(*header)};
  const std::vector<Evidence> evidence = gather(head, complete, layout.header);
  Namer(layout, evidence, overrides).name_all();
  if (overrides.decimal) {
    layout.decimal = *overrides.decimal;
  } else {
    settle_decimal(layout, evidence);
  }
  for (std::size_t i = 0; i < evidence.size(); ++i) {
    SourceColumn& column = layout.columns[i];
    const Evidence& cells = evidence[i];
    // A column that is known to hold numbers may go its own way, if all its cells agree.
    const bool is_own_way = !overrides.decimal && find_term(column.name) != nullptr &&
                            (cells.need_point == 0) != (cells.need_comma == 0);
    const char own = cells.need_comma > 0 ? ',' : '.';
    column.decimal = is_own_way ? own : layout.decimal;
    column.type = column.decimal == '.' ? cells.with_point : cells.with_comma;
    settle_unit(layout, i, evidence[i], overrides);
  }
  return layout;
}

Type common_type(Type a, Type b) {
  if (a == b) return a;
  return is_number(a) && is_number(b) ? Type::real : Type::text;
}

}  // namespace perfhost::csv
