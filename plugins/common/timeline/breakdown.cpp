#include "common/timeline/breakdown.hpp"

#include <algorithm>

namespace perfhost::timeline {
namespace {

/// A device needs a few microseconds to start a queued kernel. The bound is the one that
/// HolisticTraceAnalysis uses.
constexpr std::int64_t short_gap_ns = 30'000;

}  // namespace

void Breakdown::add(const Breakdown& other) {
  for (const auto part :
       {&Breakdown::compute_ns, &Breakdown::exposed_comm_ns, &Breakdown::exposed_copy_ns,
        &Breakdown::idle_ns, &Breakdown::comm_ns, &Breakdown::idle_host_ns, &Breakdown::idle_gap_ns,
        &Breakdown::idle_other_ns, &Breakdown::idle_unknown_ns}) {
    this->*part = std::min(this->*part + other.*part, max_time_ns / 4);
  }
  host.add(other.host);
}

DeviceTimeline::DeviceTimeline(const Recording& recording, const Device& device,
                               const HostActivity& host)
    : host_(host) {
  const Event& first = recording.work[device.work.front()];
  extent_ = {first.interval.start_ns, first.interval.start_ns};

  // The log does not say when the device ran dry before its first work. Only the time up to the
  // launch is surely the host's; after it, the device may have been busy with unrecorded work.
  const Event* launch = recording.launch_of(first);
  const std::int64_t queued_ns =
      launch != nullptr ? std::min(launch->interval.end_ns, extent_.start_ns) : extent_.start_ns;
  add_gap({-max_time_ns, queued_ns}, launch);
  add_gap({queued_ns, extent_.start_ns}, launch);

  Id last_thread = no_id;
  for (const Id index : device.work) {
    const Event& work = recording.work[index];
    launch = recording.launch_of(work);
    add_gap({extent_.end_ns, work.interval.start_ns}, launch);
    extent_.end_ns = std::max(extent_.end_ns, work.interval.end_ns);
    if (launch != nullptr) last_thread = launch->track;

    const Activity activity = recording.facts_of(work).activity;
    busy_.add(work.interval);
    if (activity == Activity::copy) continue;
    compute_or_comm_.add(work.interval);
    (activity == Activity::compute ? compute_ : comm_).add(work.interval);
  }
  gaps_.push_back({{extent_.end_ns, max_time_ns},
                   last_thread != no_id ? Cause::host : Cause::unknown,
                   last_thread});
}

void DeviceTimeline::add_gap(Interval gap, const Event* launch) {
  if (gap.length_ns() <= 0) return;
  if (launch == nullptr) return gaps_.push_back({gap, Cause::unknown, no_id});
  const Cause if_queued = gap.length_ns() < short_gap_ns ? Cause::short_gap : Cause::queued;
  gaps_.push_back(
      {gap, launch->interval.start_ns > gap.start_ns ? Cause::host : if_queued, launch->track});
}

Breakdown DeviceTimeline::within(Interval window) const {
  const std::int64_t compute_ns = compute_.length_within_ns(window);
  const std::int64_t compute_or_comm_ns = compute_or_comm_.length_within_ns(window);
  const std::int64_t busy_ns = busy_.length_within_ns(window);
  Breakdown parts{.compute_ns = compute_ns,
                  .exposed_comm_ns = compute_or_comm_ns - compute_ns,
                  .exposed_copy_ns = busy_ns - compute_or_comm_ns,
                  .idle_ns = window.length_ns() - busy_ns,
                  .comm_ns = comm_.length_within_ns(window)};
  for (const Gap& gap : overlapping(gaps_, window)) {
    const Interval idle = clipped(gap, window);
    switch (gap.cause) {
      case Cause::host:
        parts.idle_host_ns += idle.length_ns();
        host_.add_to(parts.host, gap.thread, idle);
        break;
      case Cause::short_gap: parts.idle_gap_ns += idle.length_ns(); break;
      case Cause::unknown: parts.idle_unknown_ns += idle.length_ns(); [[fallthrough]];
      case Cause::queued: parts.idle_other_ns += idle.length_ns(); break;
    }
  }
  return parts;
}

}  // namespace perfhost::timeline
