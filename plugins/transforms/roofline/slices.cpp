#include "slices.hpp"

#include <algorithm>
#include <cmath>
#include <perfhost/number.hpp>

namespace perfhost::roofline {

std::optional<Slice> slice_of(const devices::Device& card, const devices::LoggedDevice& logged) {
  const std::size_t mig = logged.name.find(" MIG ");
  Slice slice;
  if (logged.cores > 0 && card.cores) slice.cores = static_cast<double>(*logged.cores);
  // On cards without a capability in their file, such as Radeons, the runtime may count in pairs.
  const bool has_fewer_cores = slice.cores && slice.cores < card.cores && !card.capability.empty();
  if (mig == std::string::npos && !has_fewer_cores) return std::nullopt;
  if (!card.memory_gb) return slice;

  std::optional<double> memory_gb;
  if (mig != std::string::npos) {  // NVIDIA H100 80GB HBM3 MIG 1g.10gb
    std::string_view size = cut(std::string_view(logged.name).substr(mig), '.').after;
    memory_gb = to_double(consume_while(size, is_digit));
  } else if (logged.memory_bytes) {
    memory_gb = static_cast<double>(*logged.memory_bytes) / 0x1p30;
  }
  // Memory is dealt out in eighths, less what the driver keeps.
  if (memory_gb > 0)
    slice.memory_share = std::clamp(std::round(8 * *memory_gb / *card.memory_gb), 1.0, 8.0) / 8;
  return slice;
}

}  // namespace perfhost::roofline
