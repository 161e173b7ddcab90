#include "row.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <perfhost/error.hpp>
#include <perfhost/text.hpp>
#include <span>

namespace perfhost::tflite {
namespace {

using Cells = std::span<const std::string_view>;

/// The numbers between type and name, after `start`.
enum Measure : std::size_t { first, avg, share, cdf, memory, times, measure_count };

/// In the aligned form only the `%` tells a share from a number that ends the type.
std::optional<double> percentage(std::string_view cell, const RowFormat& layout) {
  const std::size_t sign = cell.find('%');
  if (sign == std::string_view::npos) {
    return layout.separator.mark == ' ' ? std::nullopt : cells::number(cell);
  }
  return cells::number(std::string(cell).erase(sign, 1));
}

std::size_t number_count(const RowFormat& layout) {
  return measure_count + (layout.has_start ? 1 : 0);
}

/// A row without its type and name, if `numbers` are those of one.
std::optional<Row> read_numbers(Cells numbers, const RowFormat& layout) {
  Row row;
  if (layout.has_start) row.start_ms = cells::number(numbers.front());
  if (layout.has_start && !row.start_ms) return std::nullopt;
  std::array<double, measure_count> values{};
  for (std::size_t i = 0; i < measure_count; ++i) {
    const std::string_view cell = numbers.last(measure_count)[i];
    const auto value = i == share || i == cdf ? percentage(cell, layout) : cells::number(cell);
    if (!value) return std::nullopt;
    values[i] = *value;
  }
  const double calls = values[times];
  if (!(calls >= 0 && calls <= max_calls) || calls != std::floor(calls)) return std::nullopt;
  row.first_ms = values[first];
  row.avg_ms = values[avg];
  row.share_pct = values[share];
  row.cdf_pct = values[cdf];
  row.memory_kb = values[memory];
  row.times_called = static_cast<std::int64_t>(calls);
  return row;
}

struct Match {
  std::size_t at;
  Row row;
};

/// Types and names hold unquoted separators, so a row is found by its leftmost run of numbers.
std::optional<Match> find_numbers(Cells line, const RowFormat& layout) {
  const std::size_t count = number_count(layout);
  for (std::size_t at = 1; at + count <= line.size(); ++at) {
    if (auto row = read_numbers(line.subspan(at, count), layout)) return Match{at, std::move(*row)};
  }
  return std::nullopt;
}

/// Tells a damaged row from the output of other programs, which can come between rows.
bool resembles_row(Cells line, const RowFormat& layout) {
  const auto is_number = [](std::string_view cell) {
    return cells::number(cut(cell, '%').before).has_value();
  };
  const auto is_share = [&](std::string_view cell) {
    return contains(cell, "%") && is_number(cell);
  };
  if (line.size() < 2) return false;
  const auto numbers = std::ranges::count_if(line, is_number);
  const bool ends_in_time =
      is_number(line.back()) && (layout.separator.mark != ' ' || contains(line.back(), "."));
  return std::ranges::count_if(line, is_share) >= 2 || numbers >= 4 || ends_in_time;
}

}  // namespace

Heading heading_of(std::string_view line) {
  if (line.size() > 1000 || (!contains(line, "ype") && !contains(line, "YPE")))
    return Heading::none;
  const std::string key = cells::key(line);
  if (!contains(key, "nodetype") || !contains(key, "avgms")) return Heading::none;
  if (contains(key, "count")) return Heading::summary;
  std::string_view rest = key;
  const bool starts_well = consume(rest, "nodetype");
  consume(rest, "start");
  const bool goes_on = consume(rest, "firstavgms%cdf%memkbtimescalledname");
  const bool ends_well = rest.empty() || rest == "scope";
  return starts_well && goes_on && ends_well ? Heading::operators : Heading::altered;
}

RowFormat layout_of(std::string_view header) {
  const std::string key = cells::key(header);
  return {.separator = cells::separator_of(header, ",;|"),
          .has_start = contains(key, "start"),
          .has_scope = key.ends_with("scope"),
          .is_rounded = contains(header, "[")};
}

std::optional<Row> parse_row(std::string_view line, const RowFormat& layout) {
  const std::vector<std::string_view> all = cells::split(line, layout.separator);
  Cells rest = all;
  while (!rest.empty() && rest.front().empty()) rest = rest.subspan(1);
  auto match = find_numbers(rest, layout);
  if (!match) {
    if (!resembles_row(rest, layout)) return std::nullopt;
    throw Malformed("row that does not fit its header");
  }
  Row& row = match->row;
  row.type = cells::text_of(rest.first(match->at));
  cells::require_one_decimal_mark(rest.subspan(match->at, number_count(layout)));
  rest = rest.subspan(match->at + number_count(layout));
  if (rest.empty()) throw Malformed("row cut before its name");
  if (find_numbers(rest, layout)) throw Malformed("two rows on one line");
  if (!std::isfinite(row.avg_ms) || row.avg_ms < 0) throw Malformed("impossible time");
  if (layout.has_scope && rest.size() > 1) {
    row.scope = cells::text_of(rest.last(1));
    rest = rest.first(rest.size() - 1);
  }
  row.name = cells::text_of(rest);
  // Newer CSV writers turn the commas of a name into tabs.
  std::ranges::replace(row.name, '\t', ',');
  return std::move(row);
}

std::optional<Row> parse_summary_row(std::string_view line, const RowFormat& layout) {
  const std::vector<std::string_view> all = cells::split(line, layout.separator);
  Cells rest = all;
  while (!rest.empty() && rest.front().empty()) rest = rest.subspan(1);
  // Its count of nodes stands where the other tables have `first`.
  auto row =
      rest.size() > measure_count ? read_numbers(rest.last(measure_count), layout) : std::nullopt;
  if (!row && !resembles_row(rest, layout)) return std::nullopt;
  if (!row) throw Malformed("row that does not fit its header");
  if (!std::isfinite(row->avg_ms) || row->avg_ms < 0) throw Malformed("impossible time");
  row->name = row->type = cells::text_of(rest.first(rest.size() - measure_count));
  row->times_called = std::max<std::int64_t>(row->times_called, 1);
  row->first_ms.reset();
  return row;
}

}  // namespace perfhost::tflite
