// This machine as a device. Both functions give nothing on a CPU with no known ISA.
#pragma once

#include <optional>
#include <string>

#include "common/devices/device.hpp"

namespace perfhost::devices {

struct Probe {
  Device device;
  std::string cache;  ///< the folder that keeps it, for messages; empty if there is none
};

/// Takes milliseconds. No measurement repeats exactly, so later runs take it from the user's cache
/// folder. Other programs can only make a figure too low, so after an hour it is measured again
/// and the higher one is kept.
std::optional<Probe> probe_this_machine();

/// Measures with more care, anew each time, in about a second.
std::optional<Device> measure_this_machine();

}  // namespace perfhost::devices
