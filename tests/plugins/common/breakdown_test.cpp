// Steps and their parts, against a version that looks at every nanosecond.
#include "common/timeline/breakdown.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "common/timeline/recording_steps.hpp"

namespace perfhost::timeline::breakdown_test {

constexpr std::int64_t horizon_ns = 120;

Interval any_interval() {
  const auto start_ns = *rc::gen::inRange<std::int64_t>(0, horizon_ns - 30);
  return {start_ns, start_ns + *rc::gen::inRange<std::int64_t>(0, 30)};
}

bool holds(Interval interval, std::int64_t ns) {
  return interval.start_ns <= ns && ns < interval.end_ns;
}

/// One device, whose facts are numbered as the activities are.
Recording any_recording() {
  Recording recording{.devices = {Device()}, .is_cpu = false};
  for (const Activity activity : {Activity::compute, Activity::communication, Activity::copy}) {
    recording.facts.intern(key_bytes(activity), [&] { return SpanFacts{.activity = activity}; });
  }
  for (int count = *rc::gen::inRange(1, 12); count > 0; --count) {
    Event work{
        .interval = any_interval(), .facts = *rc::gen::inRange<Id>(0, 3), .kind = SpanKind::device};
    const auto launch_ns = *rc::gen::inRange<std::int64_t>(0, work.interval.start_ns + 1);
    work.cause = static_cast<Id>(recording.host.size());
    recording.host.push_back({.interval = {launch_ns, launch_ns}, .kind = SpanKind::launch});
    recording.devices[0].work.push_back(work.cause);
    recording.work.push_back(work);
  }
  std::ranges::sort(recording.work, {}, [](const Event& work) { return work.interval.start_ns; });
  return recording;
}

RC_GTEST_PROP(Breakdown, GivesEachMomentToTheFirstActivityThatHoldsIt, ()) {
  const Recording recording = any_recording();
  const Interval window = any_interval();
  std::array<std::int64_t, 4> expected{};
  for (std::int64_t ns = window.start_ns; ns < window.end_ns; ++ns) {
    Id first = 3;
    for (const Event& work : recording.work) {
      if (holds(work.interval, ns)) first = std::min(first, work.facts);
    }
    ++expected[first];
  }
  const HostActivity host(recording);
  const Breakdown parts = DeviceTimeline(recording, recording.devices[0], host).within(window);
  RC_ASSERT((std::array{parts.compute_ns, parts.exposed_comm_ns, parts.exposed_copy_ns,
                        parts.idle_ns}) == expected);
  RC_ASSERT(parts.idle_host_ns + parts.idle_gap_ns + parts.idle_other_ns == parts.idle_ns);
}

RC_GTEST_PROP(Steps, FollowEachOtherAndOutlastWhatTheyLaunch, ()) {
  Recording recording = any_recording();
  for (auto start_ns = *rc::gen::inRange<std::int64_t>(0, 20); start_ns < horizon_ns;
       start_ns += 25) {
    recording.host.push_back({.interval = {start_ns, start_ns + 20}, .kind = SpanKind::step});
  }
  const Steps steps = marked_steps(recording, std::nullopt);
  for (std::size_t index = 1; index < steps.all().size(); ++index) {
    RC_ASSERT(steps.all()[index].interval.start_ns == steps.all()[index - 1].interval.end_ns);
    RC_ASSERT(steps.all()[index].interval.end_ns >= steps.all()[index].mark.end_ns);
  }
  for (std::size_t index = 0; index < recording.work.size() && !steps.empty(); ++index) {
    const Event& work = recording.work[index];
    const StepIndex step = steps.of_work(index);
    if (step == before_steps)
      RC_ASSERT(work.interval.end_ns <= steps.all().front().interval.start_ns);
    if (step < 0) continue;
    const std::int64_t launch_ns = recording.launch_of(work)->interval.start_ns;
    RC_ASSERT(work.interval.end_ns <= steps.all()[step].interval.end_ns);
    RC_ASSERT(launch_ns < steps.all()[step].mark.end_ns);
    RC_ASSERT(launch_ns >= steps.all()[step].mark.start_ns - (step > 0 ? 5 : 0));
  }
}

RC_GTEST_PROP(HostActivity, GivesEachMomentToTheRangeThatBeganLast, ()) {
  Recording recording;
  for (const char* name : {"a", "b"}) {
    recording.facts[recording.facts.intern(name, [] { return SpanFacts(); })].name = name;
  }
  for (std::int64_t start_ns = 0; start_ns < horizon_ns; start_ns += *rc::gen::inRange(1, 20)) {
    recording.host.push_back({.interval = {start_ns, start_ns + *rc::gen::inRange(0, 40)},
                              .facts = *rc::gen::inRange<Id>(0, 2),
                              .kind = SpanKind::annotation});
  }
  const Interval window = any_interval();
  std::array<std::int64_t, 2> expected{};
  for (std::int64_t ns = window.start_ns; ns < window.end_ns; ++ns) {
    const auto last = std::find_if(recording.host.rbegin(), recording.host.rend(),
                                   [&](const Event& range) { return holds(range.interval, ns); });
    if (last != recording.host.rend()) ++expected[last->facts];
  }
  HostTime time;
  HostActivity(recording).add_to(time, 0, window);
  RC_ASSERT(time.ranges.largest().ns == std::ranges::max(expected));
}

}  // namespace perfhost::timeline::breakdown_test
