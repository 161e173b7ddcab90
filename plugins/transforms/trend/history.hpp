// One figure for each run, all by the same measure.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/query/comparison/runs.hpp"

namespace perfhost::trend {

struct Point {
  std::string source;
  comparison::Part part;  ///< of its devices, or else its scopes, the one with most time
  std::string why_cut;    ///< empty for a whole run; the others have no figures
  double total_ms = 0;
  std::optional<double> step_ms;
  /// Its calls, each at the best time that any run had for it. No clock noise is in the
  /// differences.
  double work_ms = 0;
};

/// One for each source, in order; there must be one. The logs of one snapshot are repeats, or
/// ranks.
std::vector<Point> history_of(const std::vector<comparison::Run>& runs);

}  // namespace perfhost::trend
