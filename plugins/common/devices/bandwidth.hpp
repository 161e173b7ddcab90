#pragma once

#include <cstddef>

#include "common/devices/timing.hpp"

namespace perfhost::devices {

/// How fast `threads` together read from DRAM, each from a buffer of `bytes`. The buffers are
/// evicted before each trial, so they need not be larger than the caches.
double measure_bandwidth_gbps(std::size_t threads, std::size_t bytes, Seconds budget);

}  // namespace perfhost::devices
