// Sorting for what profilers write: long stretches that are in order already.
#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <vector>

namespace perfhost {

/// A stable sort by `key`. It merges the stretches that ascend, and of two only what overlaps, so
/// input that is nearly in order takes about one pass.
template <class Range, class Key>
void sort_runs(Range& items, Key key) {
  const auto is_less = [&](const auto& a, const auto& b) {
    return std::invoke(key, a) < std::invoke(key, b);
  };
  std::vector bounds{items.begin()};
  while (bounds.back() != items.end()) {
    bounds.push_back(std::is_sorted_until(bounds.back(), items.end(), is_less));
    if (bounds.size() > 64 + (items.size() / 8))
      return std::stable_sort(items.begin(), items.end(), is_less);
  }
  const std::size_t runs = bounds.size() - 1;
  for (std::size_t width = 1; width < runs; width *= 2) {
    for (std::size_t run = 0; run + width < runs; run += 2 * width) {
      const auto& middle = bounds[run + width];
      const auto end = bounds[std::min(run + (2 * width), runs)];
      std::inplace_merge(std::upper_bound(bounds[run], middle, *middle, is_less), middle,
                         std::lower_bound(middle, end, *std::prev(middle), is_less), is_less);
    }
  }
}

}  // namespace perfhost
