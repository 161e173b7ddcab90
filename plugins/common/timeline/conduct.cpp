#include "common/timeline/conduct.hpp"

#include <algorithm>

namespace perfhost::timeline {
namespace {

/// Of the work that begins in the window.
TimeByName kernel_times(const Recording& recording, const Device& device, Interval window) {
  const auto start_of = [&](Id work) { return recording.work[work].interval.start_ns; };
  TimeByName times;
  for (auto index = std::ranges::lower_bound(device.work, window.start_ns, {}, start_of);
       index != device.work.end() && start_of(*index) < window.end_ns; ++index) {
    const Event& work = recording.work[*index];
    const SpanFacts& facts = recording.facts_of(work);
    if (facts.activity == Activity::compute)
      times.add(facts.label(), clipped(work.interval, window).length_ns());
  }
  return times;
}

}  // namespace

Conduct conduct_of(const Recording& recording, const Device& device, const Steps& steps,
                   const Rank& rank, Interner<std::string>& names) {
  const HostActivity host(recording);
  const DeviceTimeline time(recording, device, host);
  const Interval all = steps.empty() ? time.extent()
                                     : Interval{steps.all().front().interval.start_ns,
                                                steps.all().back().interval.end_ns};
  Conduct conduct{time.within(all), std::max<std::size_t>(steps.all().size(), 1)};
  conduct.total.host = {};
  conduct.approaches.reserve(rank.collectives.size());
  std::int64_t met_ns = all.start_ns;
  for (const Collective& collective : rank.collectives) {
    Approach& approach = conduct.approaches.emplace_back();
    if (!collective.is_comparable || !collective.makes_ranks_meet) continue;
    const Interval window{std::min(met_ns, collective.run.start_ns), collective.run.start_ns};
    met_ns = std::max(met_ns, collective.run.end_ns);

    const Breakdown parts = time.within(window);
    const TimeByName kernels = kernel_times(recording, device, window);
    const auto kernel = kernels.largest();
    // A range that the user named says more than an operator, unless it holds much less time.
    const auto range = parts.host.ranges.largest();
    const auto call = parts.host.operators.largest();
    const auto code = 2 * range.ns >= call.ns ? range : call;
    approach = {parts.compute_ns, parts.exposed_copy_ns,     parts.idle_ns,          kernel.ns,
                code.ns,          names.intern(kernel.name), names.intern(code.name)};
  }
  return conduct;
}

}  // namespace perfhost::timeline
