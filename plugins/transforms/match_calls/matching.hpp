// Decides which measurement stands for each logged call.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace perfhost::matching {

struct ProblemKey {
  std::string key;                   ///< must be equal
  std::array<std::string, 4> types;  ///< must be equal where both sides know them
  std::string variant;               ///< words; the more are shared, the better the match
};

struct Assignment {
  /// For each measurement, its calls.
  std::vector<std::vector<std::size_t>> calls_of;
  /// For each measurement, whether it got no calls because it fits several of different types.
  std::vector<bool> is_ambiguous;
  /// The calls that no measurement stands for, in order.
  std::vector<std::size_t> unmeasured;
  /// A measurement that got no calls only because an earlier one fits them as well.
  std::optional<std::size_t> passed_over;
};

/// Each call goes to at most one measurement, so none is counted twice.
Assignment assign(const std::vector<ProblemKey>& measurements,
                  const std::vector<ProblemKey>& calls);

}  // namespace perfhost::matching
