#include "header.hpp"

#include <algorithm>
#include <perfhost/text.hpp>
#include <span>
#include <utility>

#include "common/formats/table/csv.hpp"
#include "names.hpp"
#include "row.hpp"

namespace perfhost::csv {
namespace {

constexpr std::size_t max_rows_above = 40;
constexpr std::size_t rows_compared = 80;
constexpr std::size_t max_head_bytes = std::size_t{1} << 20U;

/// What the search needs to know of a row.
struct Outline {
  std::size_t cells = 0;
  std::size_t width = 0;  // up to the last cell that is not empty
  bool has_number = false;
  std::string_view from;  // the text from this row on
  std::int64_t line = 0;
};

bool holds_number(const Cell& cell) {
  std::string_view text = cell.text;
  take_time_unit(text);
  return !text.empty() && is_digit(text.back()) && (read_real(text, '.') || read_real(text, ','));
}

std::vector<Outline> outline(std::string_view head, char delimiter) {
  std::vector<Outline> rows;
  Row row(delimiter);
  for (std::string_view from = head; rows.size() < rows_compared; from = head) {
    // A last row without a line end may be cut, so it counts only where there is little else.
    if (!row.read(head, rows.size() < 2)) break;
    if (row.is_blank()) continue;
    std::size_t width = row.cells().size();
    while (width > 0 && row.cells()[width - 1].text.empty()) --width;
    rows.push_back({row.cells().size(), width, std::ranges::any_of(row.cells(), holds_number), from,
                    row.line()});
  }
  return rows;
}

/// Takes `row` for units if it has one of time, or a dash for none, and no cell that could be data.
void read_units(const Row& row, HeaderRow& header) {
  const auto is_unit = [](const Cell& cell) { return cell.text == "-" || lone_unit(cell.text); };
  const auto fits = [&](const Cell& cell) {
    const std::string_view text = cell.text;
    return text.empty() || text == "%" || is_unit(cell) || text.starts_with('(') ||
           text.starts_with('[');
  };
  if (std::ranges::none_of(row.cells(), is_unit) || !std::ranges::all_of(row.cells(), fits)) return;
  header.last_line += 1;
  for (std::size_t i = 0; i < std::min(header.units.size(), row.cells().size()); ++i) {
    if (const auto unit = lone_unit(row.cells()[i].text)) header.units[i] = unit;
  }
}

/// Nothing if the first of `rows` cannot head the others.
std::optional<HeaderRow> as_header(std::span<const Outline> rows, char delimiter) {
  const Outline& top = rows.front();
  Row row(delimiter);
  std::string_view text = top.from;
  row.read(text, true);
  HeaderRow header{.delimiter = delimiter, .line = top.line, .all_quoted = true};
  for (const Cell& cell : std::span(row.cells()).first(top.width)) {
    header.headings.push_back(to_utf8(unguarded(cell.text)));
    header.units.push_back(unit_of_heading(cell.text));
    if (cell.text.empty()) continue;
    ++header.filled;
    header.all_quoted = header.all_quoted && cell.quoted;
    if (!record_column(cell.text).empty() || names_a_time(cell.text)) ++header.known;
  }

  const auto below = rows.subspan(1);
  const auto fitting =
      static_cast<std::size_t>(std::ranges::count_if(below, [&](const auto& other) {
        return other.width <= top.width && top.width <= other.cells;
      }));
  header.heads_numbers =
      fitting == below.size() && std::ranges::any_of(below, &Outline::has_number);
  if (top.width == 0 || row.is_unclosed() || (top.has_number && header.known == 0)) return {};
  if (fitting * 2 < below.size() && header.known < 2) return {};
  header.last_line = top.line + row.lines() - 1;
  if (row.read(text, true)) read_units(row, header);
  return header;
}

}  // namespace

std::optional<HeaderRow> find_header(std::string_view head, std::string_view delimiters) {
  const auto merit = [](const HeaderRow& header) { return std::pair(header.known, header.filled); };
  head = head.substr(0, max_head_bytes);
  if (head.find('\0') != std::string_view::npos) return std::nullopt;
  std::optional<HeaderRow> best;
  for (const char delimiter : delimiters) {
    const std::vector<Outline> rows = outline(head, delimiter);
    bool found = false;
    for (std::size_t i = 0; i < std::min(rows.size(), max_rows_above); ++i) {
      if (found && rows[i].has_number) break;  // the data have begun
      const auto header = as_header(std::span(rows).subspan(i), delimiter);
      if (!header || (i > 0 && i + 1 == rows.size() && header->known == 0)) continue;
      found = found || header->known > 0 || header->filled > 2;
      if (!best || merit(*header) > merit(*best)) best = header;
    }
  }
  return best;
}

}  // namespace perfhost::csv
