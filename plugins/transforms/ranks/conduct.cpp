#include "conduct.hpp"

#include <algorithm>

namespace perfhost::ranks {
namespace {

/// Of the work that begins in the window.
timeline::TimeByName kernel_times(const timeline::Recording& recording,
                                  const timeline::Device& device, timeline::Interval window) {
  const auto start_of = [&](Id work) { return recording.work[work].interval.start_ns; };
  timeline::TimeByName times;
  for (auto index = std::ranges::lower_bound(device.work, window.start_ns, {}, start_of);
       index != device.work.end() && start_of(*index) < window.end_ns; ++index) {
    const timeline::Event& work = recording.work[*index];
    const timeline::SpanFacts& facts = recording.facts_of(work);
    if (facts.activity == timeline::Activity::compute)
      times.add(facts.label(), clipped(work.interval, window).length_ns());
  }
  return times;
}

}  // namespace

Conduct conduct_of(const timeline::Recording& recording, const timeline::Device& device,
                   const timeline::Steps& steps, const timeline::Rank& rank,
                   Interner<std::string>& names) {
  const timeline::HostActivity host(recording);
  const timeline::DeviceTimeline time(recording, device, host);
  const timeline::Interval all = steps.empty()
                                     ? time.extent()
                                     : timeline::Interval{steps.all().front().interval.start_ns,
                                                          steps.all().back().interval.end_ns};
  Conduct conduct{time.within(all), std::max<std::size_t>(steps.all().size(), 1)};
  conduct.total.host = {};
  conduct.approaches.reserve(rank.collectives.size());
  std::int64_t met_ns = all.start_ns;
  for (const timeline::Collective& collective : rank.collectives) {
    Approach& approach = conduct.approaches.emplace_back();
    if (!collective.is_comparable || !collective.makes_ranks_meet) continue;
    const timeline::Interval window{std::min(met_ns, collective.run.start_ns),
                                    collective.run.start_ns};
    met_ns = std::max(met_ns, collective.run.end_ns);

    const timeline::Breakdown parts = time.within(window);
    const timeline::TimeByName kernels = kernel_times(recording, device, window);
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

}  // namespace perfhost::ranks
