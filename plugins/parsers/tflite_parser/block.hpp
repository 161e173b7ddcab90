// One Run Order table with the figures printed after it, and the calls that its rows stand for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "row.hpp"

namespace perfhost::tflite {

/// The block's total in each run in which it did anything.
struct Timings {
  std::int64_t runs = 0;
  double mean_ms = 0;
  std::optional<double> min_ms;
  std::optional<double> max_ms;
  std::optional<double> std_ms;
};

struct Block {
  std::int64_t line = 0;  ///< of the header
  std::string label;
  RowFormat layout;
  std::vector<Row> rows;
  std::optional<std::int64_t> nodes_executed;
  std::optional<Timings> timings;  ///< absent if the report is cut
  /// The rows are from a Top or a Summary table that has no Run Order above it.
  bool is_excerpt = false;
};

/// Whether LiteRT's CompiledModel profiler wrote the block. It prints the same headers, but counts
/// calls over all runs and does not say how many runs there were.
bool counts_all_runs(const Block& block);

/// The runs that the rows cover. Without a Timings line they stand for one mean run.
std::optional<std::int64_t> runs_of(const Block& block);

/// Adds what the block's rows lack of a type's row in a Summary table.
void add_remainder(Row total, Block& block);

struct CallCounts {
  std::vector<std::int64_t> calls;  ///< of each row, over all runs
  std::vector<std::string> doubts;  ///< where the block contradicts itself
};

/// Counts each row's calls in `runs` runs, and checks the rows against the block's own totals.
CallCounts tally(const Block& block, std::int64_t runs);

}  // namespace perfhost::tflite
