// What a change point is made of.
#pragma once

#include <span>
#include <string>

#include "common/query/comparison/runs.hpp"

namespace perfhost::trend {

struct Cause {
  std::string text;  ///< the layers, and the parts of the step, that differ most
  /// Most layers moved alike, and by no more than the slower level's typical call is behind its
  /// best.
  bool fits_the_machine = false;
};

/// Between the runs of two levels.
Cause cause_of(std::span<const comparison::Part* const> earlier,
               std::span<const comparison::Part* const> later);

}  // namespace perfhost::trend
