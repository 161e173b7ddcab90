// All that depends on this machine's architecture. What the CPU has is found at run time.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "common/devices/device.hpp"
#include "common/devices/isa.hpp"
#include "common/devices/timing.hpp"

namespace perfhost::devices {

/// Null on a CPU that has none of the known ones.
const Isa* this_machine_isa();

/// The functions below need a machine with a known ISA.
double measure_frequency_ghz(Seconds budget);
/// One core's rates with each vector width that it has.
std::vector<Unit> measure_units(double frequency_ghz, Seconds budget);

inline constexpr std::size_t cache_line_bytes = 64;
/// Moves `memory` out of every cache.
void evict(std::span<std::byte> memory);

}  // namespace perfhost::devices
