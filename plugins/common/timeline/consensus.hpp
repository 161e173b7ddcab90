// Finds the iteration of a log that has so many strays and lost lines that it never repeats
// exactly.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "common/timeline/repeats.hpp"

namespace perfhost::timeline {

struct Consensus {
  std::vector<std::int32_t> pattern;  ///< what most iterations have
  std::vector<std::size_t> starts;    ///< where iterations may begin, ascending
};

/// Cuts the log at the rarest symbol that comes at even distances, and lets the pieces vote. Each
/// symbol is below `kinds`.
std::optional<Consensus> find_consensus(Symbols symbols, std::size_t kinds);

}  // namespace perfhost::timeline
