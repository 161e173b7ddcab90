#include "common/timeline/launches.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "common/base/sorting.hpp"

namespace perfhost::timeline {

Id LaunchIndex::find(std::int64_t correlation) const {
  if (entries_.empty()) return no_id;
  if (!std::exchange(is_sorted_, true)) sort_runs(entries_, &Entry::correlation);
  // Work runs nearly in the order of its launches, so the next is seldom far from the last.
  constexpr std::size_t near = 16;
  std::span<const Entry> range = entries_;
  range = range.subspan(last_found_, std::min(near, range.size() - last_found_));
  if (range.front().correlation >= correlation || range.back().correlation <= correlation)
    range = entries_;
  const auto found = std::ranges::equal_range(range, correlation, {}, &Entry::correlation);
  if (!found.empty()) last_found_ = static_cast<std::size_t>(found.data() - entries_.data());
  if (found.empty() || found.size() > max_sharing) return no_id;
  const Id first = found.front().launcher;
  return std::ranges::count(found, first, &Entry::launcher) == std::ssize(found) ? first : no_id;
}

}  // namespace perfhost::timeline
