// Finds an iteration at the start of a stretch of a log that has stray records or has lost lines.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/timeline/repeats.hpp"

namespace perfhost::timeline {

/// For each symbol of `text` up to the end of the iteration, its place in `pattern` from 1, or 0
/// for a stray. Nothing if that takes more strays or lost symbols than a tenth of the pattern, or
/// if the text ends first.
std::optional<std::vector<std::int32_t>> align(Symbols text, Symbols pattern);

}  // namespace perfhost::timeline
