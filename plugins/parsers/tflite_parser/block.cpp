#include "block.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <range/v3/numeric/accumulate.hpp>

namespace perfhost::tflite {
namespace {

/// A row that is printed ran at least once, whatever `times called` says.
std::int64_t printed_calls(const Row& row) { return std::max<std::int64_t>(row.times_called, 1); }

double printed_ms(const Row& row) { return row.avg_ms * static_cast<double>(printed_calls(row)); }

/// How far rounding can move a row's time per run.
double rounding_ms(const Row& row, const Block& block) {
  const double relative = 1e-4 * printed_ms(row);
  if (!block.layout.is_rounded) return relative;
  return relative + (0.0005 * static_cast<double>(printed_calls(row))) +
         (0.0005 / 100 * block.timings->mean_ms);
}

/// `times called` is rounded down, which is wrong for a row that does not run equally often in
/// every run. Its share of the block's time then gives the true mean.
std::optional<double> fractional_calls(const Row& row, const Block& block) {
  const double by_share_ms = row.share_pct / 100 * block.timings->mean_ms;
  if (block.timings->runs < 2 || row.avg_ms == 0) return std::nullopt;
  if (std::fabs(by_share_ms - printed_ms(row)) <= rounding_ms(row, block)) return std::nullopt;
  const double calls = by_share_ms / row.avg_ms;
  const double fraction = calls - static_cast<double>(row.times_called);
  return fraction > 0 && fraction < 0.9999 ? std::optional(calls) : std::nullopt;
}

void reconcile_with_timings(const Block& block, std::int64_t runs, CallCounts& result) {
  const double shares_pct = ranges::accumulate(block.rows, 0.0, {}, &Row::share_pct);
  const bool shares_hold = std::fabs(shares_pct - 100) < 1;

  double printed_total_ms = 0;
  double total_ms = 0;
  double tolerance_ms = 1e-9;
  std::size_t fractional_rows = 0;
  for (std::size_t i = 0; i < block.rows.size(); ++i) {
    const Row& row = block.rows[i];
    const auto calls = shares_hold ? fractional_calls(row, block) : std::nullopt;
    if (calls) {
      result.calls[i] = std::max(1LL, std::llround(*calls * static_cast<double>(runs)));
      ++fractional_rows;
    }
    printed_total_ms += printed_ms(row);
    total_ms += calls ? *calls * row.avg_ms : printed_ms(row);
    tolerance_ms += rounding_ms(row, block);
  }

  const std::string totals =
      fmt::format("avg_ms x times called adds up to {:.6g} ms, but the Timings line says {:.6g} ms",
                  printed_total_ms, block.timings->mean_ms);
  if (fractional_rows > 0) {
    result.doubts.push_back(fmt::format(
        "{}; `times called` is rounded down, so the calls of {} of the rows come from their `%`",
        totals, fractional_rows));
  }
  if (std::fabs(total_ms - block.timings->mean_ms) <= tolerance_ms) return;
  const bool never_called =
      std::ranges::all_of(block.rows, [](const Row& row) { return row.times_called == 0; });
  result.doubts.push_back(
      never_called && !shares_hold
          ? fmt::format(
                "{}; `%` adds up to {:.3g} and `times called` is 0, as in builds of 2018, so "
                "each row is counted once per run",
                totals, shares_pct)
          : fmt::format("{}; rows are missing or altered", totals));
}

}  // namespace

bool counts_all_runs(const Block& block) {
  return !block.rows.empty() && std::ranges::all_of(block.rows, [](const Row& row) {
    return row.name.starts_with("[Builtin]:") || row.name.starts_with("[Delegate]:");
  });
}

std::optional<std::int64_t> runs_of(const Block& block) {
  if (counts_all_runs(block)) return std::nullopt;
  return block.timings ? std::max<std::int64_t>(block.timings->runs, 1) : 1;
}

void add_remainder(Row total, Block& block) {
  double total_ms = total.avg_ms;
  for (const Row& row : block.rows) {
    if (row.type != total.type) continue;
    total_ms -= printed_ms(row);
    total.times_called -= printed_calls(row);
    total.share_pct -= row.share_pct;
    total.name = "other " + total.type;
  }
  if (total.times_called <= 0) return;
  total.avg_ms = std::max(total_ms, 0.0) / static_cast<double>(total.times_called);
  block.rows.push_back(std::move(total));
}

CallCounts tally(const Block& block, std::int64_t runs) {
  CallCounts result;
  for (const Row& row : block.rows) result.calls.push_back(printed_calls(row) * runs);
  if (block.is_excerpt) return result;
  if (block.nodes_executed && *block.nodes_executed != std::ssize(block.rows)) {
    result.doubts.push_back(
        fmt::format("the report says that {} nodes were executed, but its table holds {}",
                    *block.nodes_executed, block.rows.size()));
  }
  if (block.timings) {
    reconcile_with_timings(block, runs, result);
  } else if (!block.rows.empty()) {
    result.doubts.emplace_back(
        "the table has no closing Timings line, so it may be cut and rows may be missing");
  }
  return result;
}

}  // namespace perfhost::tflite
