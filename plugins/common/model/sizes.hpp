// Arithmetic on the sizes of tensors, which a trace may give at any magnitude.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace perfhost::trace {

/// The product of the sizes, unless it overflows.
inline std::optional<std::int64_t> elements(const std::vector<std::int64_t>& sizes) {
  std::int64_t product = 1;
  for (const std::int64_t size : sizes) {
    if (__builtin_mul_overflow(product, size, &product)) return std::nullopt;
  }
  return product;
}

/// Whether it can be a length, a stride or a padding along one axis. Sums and products of two
/// such do not overflow.
constexpr bool is_axis_size(std::int64_t size) {
  return size >= 0 && size < std::int64_t{1} << 30U;
}

}  // namespace perfhost::trace
