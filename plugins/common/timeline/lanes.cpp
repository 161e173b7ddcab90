#include "common/timeline/lanes.hpp"

#include <algorithm>
#include <ranges>

namespace perfhost::timeline {

Lanes::Placement Lanes::place(Interval interval) {
  std::size_t index = 0;
  std::optional<std::int64_t> start_ns;
  while (index < lanes_.size() && !(start_ns = start_in(lanes_[index], interval))) ++index;
  if (index == rules_.max_lanes) {
    const auto end_of = [](const Lane& lane) { return lane.front().end_ns; };
    index = static_cast<std::size_t>(std::ranges::min_element(lanes_, {}, end_of) - lanes_.begin());
    lanes_[index].clear();
  } else if (index == lanes_.size()) {
    lanes_.emplace_back();
  }
  const Placement placement{index, start_ns.value_or(interval.start_ns)};
  Lane& lane = lanes_[index];
  while (!lane.empty() && lane.back().end_ns <= placement.start_ns) lane.pop_back();
  lane.push_back({placement.start_ns, placement.start_ns + interval.length_ns()});
  return placement;
}

std::optional<std::int64_t> Lanes::start_in(const Lane& lane, Interval interval) const {
  std::int64_t start_ns = interval.start_ns;
  for (const Interval& open : lane | std::views::reverse) {
    if (open.end_ns <= interval.start_ns + rules_.slack_ns) {
      start_ns = std::max(start_ns, open.end_ns);
      continue;
    }
    const bool is_within =
        start_ns >= open.start_ns && start_ns + interval.length_ns() <= open.end_ns;
    return rules_.may_nest && is_within ? std::optional(start_ns) : std::nullopt;
  }
  return start_ns;
}

}  // namespace perfhost::timeline
