// The idle time of a CPU's step, without what other programs took.
#pragma once

#include <cstdint>
#include <span>

#include "common/timeline/recording.hpp"

namespace perfhost::step_times {

/// A busy machine interrupts every step, but seldom at the same place. So this adds up, for each
/// gap between two calls, the shortest that it was in any of the steps. There must be one.
std::int64_t least_idle_ns(const timeline::Recording& recording, const timeline::Device& cpu,
                           std::span<const timeline::Interval> steps);

}  // namespace perfhost::step_times
