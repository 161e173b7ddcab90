#include "common/timeline/launches.hpp"

#include <algorithm>

namespace perfhost::timeline {

void LaunchIndex::sort() {
  if (!std::ranges::is_sorted(entries_, {}, &Entry::correlation)) {
    std::ranges::sort(entries_, {}, &Entry::correlation);
  }
}

Id LaunchIndex::find(std::int64_t correlation) const {
  const auto found = std::ranges::equal_range(entries_, correlation, {}, &Entry::correlation);
  if (found.empty() || found.size() > max_sharing) return no_id;
  const Id first = found.front().launcher;
  return std::ranges::count(found, first, &Entry::launcher) == std::ssize(found) ? first : no_id;
}

}  // namespace perfhost::timeline
