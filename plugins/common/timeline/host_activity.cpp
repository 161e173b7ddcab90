#include "common/timeline/host_activity.hpp"

#include <algorithm>
#include <utility>

#include "common/base/sorting.hpp"
#include "common/timeline/context.hpp"

namespace perfhost::timeline {

void TimeByName::add(std::string_view name, std::int64_t ns) {
  if (ns <= 0) return;
  const auto found = ns_.find(name);
  (found != ns_.end() ? found->second : ns_[std::string(name)]) += ns;
}

void TimeByName::add(const TimeByName& other) {
  for (const auto& [name, ns] : other.ns_) add(name, ns);
}

TimeByName::Entry TimeByName::largest() const {
  Entry largest;
  for (const auto& [name, ns] : ns_) {
    if (ns > largest.ns) largest = {name, ns};
  }
  return largest;
}

void HostTime::add(const HostTime& other) {
  ranges.add(other.ranges);
  operators.add(other.operators);
  blocked_ns += other.blocked_ns;
}

HostActivity::HostActivity(const Recording& recording) {
  std::vector<const Event*> order;
  order.reserve(recording.host.size());
  for (const Event& event : recording.host) order.push_back(&event);
  sort_runs(order, [](const Event* event) {
    return std::pair(event->interval.start_ns, -event->interval.end_ns);
  });
  for (const Event* event : order) {
    Thread& thread = threads_[event->track];
    const std::string_view name = recording.facts_of(*event).label();
    if (event->kind == SpanKind::sync) {
      thread.blocked.add(event->interval);
    } else if (event->kind == SpanKind::annotation) {
      thread.ranges.push_back({event->interval, name});
    } else if (event->kind == SpanKind::module) {
      thread.ranges.push_back({event->interval, module_type_of(name)});
    } else if (event->kind != SpanKind::step &&
               (thread.operators.empty() ||
                thread.operators.back().end_ns <= event->interval.start_ns)) {
      thread.operators.push_back({event->interval, name});
    }
  }
  for (auto& [track, thread] : threads_) thread.ranges = innermost(thread.ranges);
}

void HostActivity::add_to(HostTime& time, Id track, Interval window) const {
  const auto found = threads_.find(track);
  if (found == threads_.end()) return;
  const Thread& thread = found->second;
  const auto add = [&](TimeByName& times, const std::vector<Stretch>& stretches) {
    for (const Stretch& stretch : overlapping(stretches, window)) {
      const Interval part = clipped(stretch, window);
      times.add(stretch.name, part.length_ns() - thread.blocked.length_within_ns(part));
    }
  };
  add(time.ranges, thread.ranges);
  add(time.operators, thread.operators);
  time.blocked_ns += thread.blocked.length_within_ns(window);
}

// Each moment goes to the open stretch that began last.
std::vector<HostActivity::Stretch> HostActivity::innermost(const std::vector<Stretch>& nested) {
  std::vector<Stretch> flat;
  std::vector<const Stretch*> open;
  std::int64_t now_ns = -max_time_ns;
  const auto advance_to = [&](std::int64_t moment_ns) {
    for (; !open.empty(); open.pop_back()) {
      const std::int64_t end_ns = std::min(open.back()->end_ns, moment_ns);
      if (end_ns > now_ns)
        flat.push_back({{std::exchange(now_ns, end_ns), end_ns}, open.back()->name});
      if (open.back()->end_ns > moment_ns) break;
    }
    now_ns = moment_ns;
  };
  for (const Stretch& stretch : nested) {
    advance_to(stretch.start_ns);
    open.push_back(&stretch);
  }
  advance_to(max_time_ns);
  return flat;
}

}  // namespace perfhost::timeline
