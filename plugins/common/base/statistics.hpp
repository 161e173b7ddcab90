// Exact order statistics of samples in memory. For a stream there is the sketch in `aggregate`.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>

namespace perfhost {

/// It is 0 of nothing.
constexpr double share(std::size_t part, std::size_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

/// `rank` counts from 0, and must be below the number of samples. Reorders them.
inline double nth_smallest(std::span<double> samples, std::size_t rank) {
  std::ranges::nth_element(samples, samples.begin() + static_cast<std::ptrdiff_t>(rank));
  return samples[rank];
}

/// Of an even number, the mean of the two in the middle. Reorders the samples.
inline std::optional<double> median(std::span<double> samples) {
  if (samples.empty()) return std::nullopt;
  const double lower = nth_smallest(samples, (samples.size() - 1) / 2);
  return (lower + nth_smallest(samples, samples.size() / 2)) / 2;
}

}  // namespace perfhost
