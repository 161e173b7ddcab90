// Whether two runs can be set against each other at all, and by what unit.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/query/comparison/matching.hpp"

namespace perfhost::comparison {

/// Why `run` seems to have stopped early, as a predicate such as "ends within its first iteration".
/// Empty if it does not, as far as `other` tells.
std::string why_cut(const Part& run, const Part& other);

struct Basis {
  std::vector<Match> matches;
  /// They multiply each side's calls.
  double before_scale = 1;
  double after_scale = 1;
  std::string caveat;        ///< a sentence about those, if there is anything to say
  bool is_doubtful = false;  ///< an iteration may not be the same thing on both sides
};

/// The parts must outlive the result.
Basis basis_of(const Part& before, const Part& after);

}  // namespace perfhost::comparison
