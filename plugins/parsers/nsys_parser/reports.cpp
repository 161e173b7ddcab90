#include "reports.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/error.hpp>
#include <perfhost/number.hpp>

#include "common/base/numbers.hpp"
#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "common/formats/table/cells.hpp"

namespace perfhost::nsys {
namespace {

using cells::cell_at;

Report report_of(const cells::Headings& headings) {
  if (headings.has({"duration"}) && headings.has({"name"}) && headings.has({"strm"}))
    return Report::trace;
  if (!headings.has({"totaltime"}) || headings.has({"range", "source", "nvtxrange"}))
    return Report::other;
  if (headings.has({"category"}) && headings.has({"operation"})) return Report::mixed;
  if (headings.has({"instances"}) && headings.has({"name"}))
    return headings.has({"gridxyz"}) ? Report::kernels_by_grid : Report::kernels;
  return headings.has({"operations"}) || (headings.has({"count"}) && headings.has({"operation"}))
             ? Report::copies
             : Report::other;
}

std::optional<std::int64_t> count_in(std::string_view cell) {
  const auto count = read_localised(cell, Whole::yes);
  return count >= 0 && count < 1e15 ? std::optional(static_cast<std::int64_t>(*count))
                                    : std::nullopt;
}

}  // namespace

bool looks_like_headings(std::string_view line) {
  if (line.size() > 1000 || (!contains(line, "Total") && !contains(line, "CorrId"))) return false;
  const std::string key = cells::key(line);
  const auto has = [&](std::string_view part) { return contains(key, part); };
  return (has("time%") && has("totaltime") && (has("stddev") || has("maximum"))) ||
         (has("corrid") && has("duration")) || (has("totalmb") && has("stddevmb"));
}

ReportLayout::ReportLayout(cells::Headings headings)
    : headings_(std::move(headings)),
      name_(headings_.find({"operation", "name"})),
      time_(headings_.find({"totaltime", "duration"})),
      calls_(headings_.find({"instances", "count", "operations"})),
      start_(headings_.find({"start"})),
      report_(name_ ? report_of(headings_) : Report::other) {}

bool ReportLayout::has_clock() const {
  return start_ && ns_in(headings_.unit(*start_)).value_or(1e9) <= 1e3;
}

bool ReportLayout::is_row(std::span<const std::string_view> cells) const {
  const auto is_number = [&](std::size_t column) {
    return read_localised(cell_at(cells, column), Whole::no).has_value();
  };
  for (std::size_t column = 0; column < std::min<std::size_t>(cells.size(), 6) && cells.size() > 1;
       ++column) {
    if (is_number(column)) return true;
  }
  return time_ && is_number(*time_);
}

/// Nanoseconds are whole, and a converted unit always has a fraction.
std::optional<double> ReportLayout::time_at(std::span<const std::string_view> cells,
                                            std::optional<std::size_t> column) const {
  if (!column) return std::nullopt;
  const std::string_view unit = headings_.unit(*column);
  const auto scale = unit.empty() ? 1 : ns_in(unit);
  const auto value = read_localised(cell_at(cells, column), scale == 1 ? Whole::yes : Whole::no);
  if (!scale || !value || !(*value >= 0 && *value * *scale < 1e18)) {
    throw Malformed("bad time",
                    fmt::format("{} under {} is no time", in_quotes(cell_at(cells, column)),
                                in_quotes(headings_.text(*column))));
  }
  return *value * *scale;
}

void ReportLayout::read_launch(ReportRow& row, std::span<const std::string_view> cells) const {
  const auto cell = [&](std::string_view key) { return cell_at(cells, headings_.find({key})); };
  if (has_clock()) row.start_ns = time_at(cells, start_);
  row.stream = count_in(cell("strm"));
  const std::string device = cell("device");
  const auto [model, number] = cut_last(device, '(');
  row.device_name = trim(model);
  row.device = to_int(cut(number, ')').before).value_or(0);
  if (const auto column = headings_.find({"bytes"})) {
    const double scale = bytes_in(headings_.unit(*column)).value_or(1);
    // A small copy reads 0.000 MB.
    const auto size = read_localised(cell_at(cells, column), scale == 1 ? Whole::yes : Whole::no);
    if (size > 0 && size < 1e15 / scale) row.bytes = *size * scale;
  }
  const auto size = [&](std::string_view key) { return count_in(cell(key)).value_or(0); };
  if (size("grdx") > 0)
    row.grid = fmt::format("{}x{}x{}:{}x{}x{}", size("grdx"), size("grdy"), size("grdz"),
                           size("blkx"), size("blky"), size("blkz"));
}

std::optional<ReportRow> ReportLayout::read(std::span<const std::string_view> cells) const {
  const auto cell = [&](std::string_view key) { return cell_at(cells, headings_.find({key})); };
  if (report_ == Report::mixed && !contains(cell("category"), "KERNEL") &&
      !contains(cell("category"), "MEMORY"))
    return std::nullopt;
  if (*name_ >= cells.size()) throw Malformed("short row");
  // A name that is not in quotes may hold the separator.
  const bool is_last = *name_ + 1 == width();
  ReportRow row{.name = is_last ? cells::text_of(cells.subspan(*name_)) : cell_at(cells, name_),
                .total_ns = *time_at(cells, time_)};
  if (report_ == Report::trace) {
    read_launch(row, cells);
    return row;
  }
  row.calls = count_in(cell_at(cells, calls_)).value_or(0);
  if (row.calls == 0)
    throw Malformed("bad count",
                    fmt::format("{} is no count of calls", in_quotes(cell_at(cells, calls_))));
  row.min_ns = time_at(cells, headings_.find({"min", "minimum"}));
  row.max_ns = time_at(cells, headings_.find({"max", "maximum"}));
  if (report_ == Report::kernels_by_grid)
    row.grid = join(words(cell("gridxyz")), "x") + ':' + join(words(cell("blockxyz")), "x");
  return row;
}

}  // namespace perfhost::nsys
