#include "common/devices/device.hpp"

#include <algorithm>
#include <perfhost/text.hpp>

namespace perfhost::devices {

std::optional<double> Device::bandwidth_for(std::optional<double> used_cores) const {
  if (!core_bandwidth_gbps || !used_cores) return bandwidth_gbps;
  const double drawn = *core_bandwidth_gbps * *used_cores;
  return std::min(drawn, bandwidth_gbps.value_or(drawn));
}

std::string plain_name(std::string_view name) {
  std::string plain = to_lower(name);
  std::erase_if(plain, [](char c) { return !is_letter(c) && !is_digit(c); });
  return plain;
}

}  // namespace perfhost::devices
