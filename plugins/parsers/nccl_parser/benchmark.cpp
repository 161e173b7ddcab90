#include "benchmark.hpp"

#include <algorithm>
#include <cmath>
#include <perfhost/error.hpp>
#include <perfhost/model/data_types.hpp>
#include <perfhost/model/operations.hpp>
#include <perfhost/number.hpp>

#include "common/base/numbers.hpp"
#include "common/base/text.hpp"

namespace perfhost::nccl {
namespace {

std::string_view type_named(std::string_view name) {
  constexpr std::pair<std::string_view, std::string_view> types[]{
      {"float", "f32"}, {"half", "f16"},   {"double", "f64"},     {"bfloat16", "bf16"},
      {"int8", "s8"},   {"uint8", "u8"},   {"int32", "s32"},      {"uint32", "u32"},
      {"int64", "s64"}, {"uint64", "u64"}, {"f8e4m3", "f8_e4m3"}, {"f8e5m2", "f8_e5m2"}};
  for (const auto& [spelling, type] : types) {
    if (name == spelling) return type;
  }
  return {};
}

const Row& largest(const std::vector<Row>& rows) {
  return *std::ranges::max_element(rows, {}, &Row::size);
}

/// How many ranks' counts make the size: 1 unless each has a slice.
std::optional<std::int64_t> slices_of(const Row& row) {
  const auto bits = model::bits_of(row.type);
  return bits && row.count > 0 ? std::optional(row.size / row.count * 8 / *bits) : std::nullopt;
}

/// Nothing if two decimals leave it too rough.
std::optional<double> bus_factor_of(const Row& row) {
  const Result& result = row.results[0];
  return result.algbw >= 1 && result.busbw ? std::optional(*result.busbw / *result.algbw)
                                           : std::nullopt;
}

}  // namespace

bool is_headings(std::string_view line) {
  return trim(line).starts_with('#') && contains(line, " size ") && contains(line, " algbw ") &&
         contains(line, " busbw ");
}

Benchmark::Benchmark(std::string_view headings) {
  for (const std::string_view word : words(trim(headings).substr(1))) headings_.emplace_back(word);
}

bool Benchmark::read(std::string_view line, std::int64_t number) {
  std::vector<std::string_view> cells = words(line);
  if (cells.size() < 3 || !to_int(cells[0]) || !to_int(cells[1])) return false;
  // Old versions leave the cell of redop empty where nothing is reduced.
  const auto redop = std::ranges::find(headings_, "redop") - headings_.begin();
  if (redop < std::ssize(cells) && redop < std::ssize(headings_) && read_printed_real(cells[redop]))
    cells.insert(cells.begin() + redop, "none");
  if (cells.size() < headings_.size()) throw Malformed("short row");
  Row row{.line = number};
  std::size_t results = 0;
  for (std::size_t column = 0; column < headings_.size(); ++column) {
    const std::string& heading = headings_[column];
    const std::string_view cell = cells[column];
    if (heading == "size") row.size = to_int(cell).value_or(-1);
    if (heading == "count") row.count = to_int(cell).value_or(-1);
    if (heading == "type") row.type = type_named(cell);
    if (heading == "redop") row.reduces = cell != "none";
    if (heading == "root") row.has_root = to_int(cell) >= 0;
    if ((heading == "time" || heading == "cputime") && results < row.results.size())
      row.results[results++].time_us = read_printed_real(cell).value_or(-1);
    if (results == 0) continue;
    Result& result = row.results[results - 1];
    if (heading == "algbw") result.algbw = read_printed_real(cell);
    if (heading == "busbw") result.busbw = read_printed_real(cell);
    if (heading == "#wrong") result.wrong = cell;
  }
  if (results < 2 || row.size < 0 || row.count < 0 ||
      !(row.results[0].time_us >= 0 && row.results[1].time_us >= 0))
    throw Malformed("bad row");
  rows_.push_back(std::move(row));
  return true;
}

std::optional<std::int64_t> Benchmark::implied_ranks() const {
  const Row& row = largest(rows_);
  if (slices_of(row) > 1) return slices_of(row);
  const auto factor = bus_factor_of(row);
  if (implied_op() != model::op::all_reduce || !factor || !(*factor < 2)) return std::nullopt;
  // The factor is 2 (n - 1) / n, and both bandwidths may be off by 0.005.
  const double error = 0.015 / *row.results[0].algbw;
  const auto ranks = [](double of) { return of < 2 ? std::llround(2 / (2 - of)) : 0; };
  return ranks(*factor - error) == ranks(*factor + error)
             ? std::optional<std::int64_t>(ranks(*factor))
             : std::nullopt;
}

std::string_view Benchmark::implied_op() const {
  const Row& row = largest(rows_);
  const auto slices = slices_of(row);
  if (!slices) return model::op::communication;
  if (row.has_root)
    return *slices > 1   ? model::op::communication
           : row.reduces ? model::op::reduce
                         : model::op::broadcast;
  // Send and receive, and all-to-all, cannot work in place, so they do not check that result.
  const bool is_checked = !row.results[0].wrong.empty() && row.results[0].wrong != "N/A";
  const bool cannot_be_in_place = is_checked && row.results[1].wrong == "N/A";
  if (*slices == 1) {
    const bool may_be_send = !is_checked && !(bus_factor_of(row) > 1.1);
    return row.reduces && !cannot_be_in_place && !may_be_send ? model::op::all_reduce
                                                              : model::op::communication;
  }
  if (row.reduces) return model::op::reduce_scatter;
  if (cannot_be_in_place) return model::op::all_to_all;
  return is_checked || !is_among("redop", headings_) ? model::op::all_gather
                                                     : model::op::communication;
}

}  // namespace perfhost::nccl
