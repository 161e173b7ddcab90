// This machine as a device. Both functions give nothing on a CPU with no known ISA.
#pragma once

#include <optional>

#include "common/devices/device.hpp"

namespace perfhost::devices {

/// Takes milliseconds. No measurement repeats exactly, so the first is kept in the user's cache
/// folder for later runs.
std::optional<Device> probe_this_machine();

/// Measures with more care, anew each time, in about a second.
std::optional<Device> measure_this_machine();

}  // namespace perfhost::devices
