// Timing on a machine that is busy with other things.
#pragma once

#include <algorithm>
#include <chrono>
#include <limits>

namespace perfhost::devices {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

Seconds time_of(auto&& work) {
  const auto start = Clock::now();
  work();
  return Clock::now() - start;
}

/// Repeats `trial`, which gives the time it took, for about `budget`. Whatever disturbs a trial
/// slows it, so the fastest of many short ones is the machine's own speed.
Seconds fastest(Seconds budget, auto&& trial) {
  constexpr int min_trials = 3;
  const auto deadline = Clock::now() + budget;
  Seconds best(std::numeric_limits<double>::infinity());
  for (int trials = 0; trials < min_trials || Clock::now() < deadline; ++trials) {
    best = std::min(best, trial());
  }
  return best;
}

}  // namespace perfhost::devices
