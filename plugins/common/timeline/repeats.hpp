// Finds what repeats in a sequence of integers, in linear time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace perfhost::timeline {

using Symbols = std::span<const std::int32_t>;

/// A stretch in which each symbol equals the one `period` before it, for two periods at least.
struct Repetition {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t period = 0;

  std::size_t length() const { return end - begin; }
};

/// The longest of the runs that touch an end of the sequence or one of a few points within it.
/// Set-up may repeat too, so an earlier run wins only if it is half as long again.
std::optional<Repetition> longest_repetition(Symbols symbols);

/// Where the first whole iteration of a run begins. A run does not say so itself, since the log may
/// be cut and set-up may end as an iteration does. `is_landmark` marks the symbols that set-up is
/// likely to run in the model's order, if at all.
std::size_t first_boundary(Symbols symbols, const Repetition& run,
                           const std::vector<bool>& is_landmark);

/// Where a record stands. Both count from 1.
struct Position {
  static constexpr std::int32_t setup = 0;
  static constexpr std::int32_t stray = -1;

  std::int32_t iteration = setup;
  std::int32_t position = 0;  ///< 0 outside iterations
};

/// Marks each occurrence of the iteration at `boundary`. One that directly follows another may have
/// a few strays and lost lines; the first must be exact, as set-up often holds a run of the model.
std::vector<Position> mark_iterations(Symbols symbols, std::size_t boundary, std::size_t period);

/// The same for a log in which no iteration may be exact. They are looked for at `starts`, which
/// ascend, and after each other.
std::vector<Position> mark_iterations(Symbols symbols, Symbols pattern,
                                      std::span<const std::size_t> starts);

}  // namespace perfhost::timeline
