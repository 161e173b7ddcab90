// Instruction sets, and the rate that each has on the cores that introduced it. Other cores differ:
// Zen 4 runs AVX-512 at the rate of AVX2. A device file says so where it matters.
#pragma once

#include <string>
#include <string_view>

#include "common/devices/device.hpp"

namespace perfhost::devices {

struct Isa {
  std::string_view name;     ///< oneDNN's token
  std::string_view extends;  ///< empty for the base of an architecture
  /// Multiply-adds per clock per core; 0 where there is no such instruction.
  double f64, f32, bf16, f16, int8;

  Unit unit() const;
};

/// Also knows short and older names, such as `amx`. Null for an unknown one.
const Isa* find_isa(std::string_view name);
/// The names, with commas between.
std::string known_isas();

/// Whether a core with `wider` runs code for `narrower`. Each set includes itself.
bool includes(const Isa& wider, const Isa& narrower);

}  // namespace perfhost::devices
