#include "common/timeline/recording_steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <perfhost/model/operations.hpp>
#include <perfhost/number.hpp>

#include "common/base/sorting.hpp"
#include "common/base/text.hpp"
#include "common/timeline/schedule.hpp"

namespace perfhost::timeline {
namespace {

Steps steps_from(std::vector<StepMark> marks, const Recording& recording) {
  std::vector<std::int64_t> call_starts_ns;
  for (const Event& event : recording.host) {
    if (event.kind == SpanKind::op && recording.facts_of(event).op != model::op::runtime)
      call_starts_ns.push_back(event.interval.start_ns);
  }
  sort_runs(call_starts_ns, std::identity());
  std::vector<DeviceWork> work;
  work.reserve(recording.work.size());
  for (const Event& event : recording.work) {
    const Event* launch = recording.launch_of(event);
    work.push_back({event.interval,
                    launch != nullptr ? std::optional(launch->interval.start_ns) : std::nullopt,
                    event.track});
  }
  return {std::move(marks), call_starts_ns, work};
}

/// The time in which the host began a piece of work, or else the work's own.
Interval issue_of(const Event& work, const Recording& recording) {
  const Event* launch = recording.launch_of(work);
  return launch != nullptr ? launch->interval : work.interval;
}

/// Makes a mark for each iteration, around all that the host did to begin its work.
class IterationMarks {
 public:
  void add(std::int64_t iteration, Interval issue) {
    Interval& extent = extents_.try_emplace(iteration, issue).first->second;
    extent = {std::min(extent.start_ns, issue.start_ns),
              std::max({extent.end_ns, issue.end_ns, issue.start_ns + 1})};
  }

  /// A mark ends before the next begins, since logs round their timestamps.
  std::vector<StepMark> marks() const {
    std::vector<StepMark> all;
    for (const auto& [iteration, extent] : extents_) all.push_back({extent});
    std::ranges::sort(all, {}, [](const StepMark& mark) { return mark.interval.start_ns; });
    for (std::size_t i = 1; i < all.size(); ++i) {
      all[i - 1].interval.end_ns = std::min(all[i - 1].interval.end_ns, all[i].interval.start_ns);
    }
    return all;
  }

 private:
  std::map<std::int64_t, Interval> extents_;
};

}  // namespace

Steps marked_steps(const Recording& recording, const std::optional<StepPattern>& pattern) {
  std::vector<StepMark> marks;
  std::vector<std::string_view> annotations;
  for (const Event& event : recording.host) {
    if (event.kind != SpanKind::step && event.kind != SpanKind::annotation) continue;
    const std::string& name = recording.facts_of(event).label();
    annotations.push_back(name);
    if (pattern ? pattern->matches(name) : event.kind == SpanKind::step)
      marks.push_back({event.interval, event.track, name});
  }
  if (marks.empty() && !pattern) return {};
  Steps steps = steps_from(std::move(marks), recording);
  if (pattern && steps.empty()) {
    throw Error(fmt::format("{}: {}", recording.name(), pattern->explain_no_match(annotations)));
  }
  return steps;
}

Steps stated_steps(const Recording& recording) {
  IterationMarks iterations;
  for (const Event& work : recording.work) {
    if (work.iteration) iterations.add(*work.iteration, issue_of(work, recording));
  }
  return steps_from(iterations.marks(), recording);
}

Steps searched_steps(const Recording& recording, std::optional<std::int64_t> count) {
  // Streams interleave differently each time, but the host launches in one order.
  const bool has_launches =
      std::ranges::any_of(recording.work, [](const Event& work) { return work.cause != no_id; });
  std::vector<const Event*> order;
  for (const Event& work : recording.work) {
    if (work.cause != no_id || !has_launches) order.push_back(&work);
  }
  std::ranges::stable_sort(order, {},
                           [&](const Event* work) { return issue_of(*work, recording).start_ns; });
  if (count > std::ssize(order)) throw too_few_calls(recording.name(), order.size(), *count);

  Calls calls;
  std::vector<std::int32_t> symbols(recording.facts.size(), -1);
  for (const Event* work : order) {
    std::int32_t& symbol = symbols[work->facts];
    if (symbol < 0) {
      symbol = static_cast<std::int32_t>(calls.kernels.size());
      calls.kernels.push_back(recording.facts_of(*work));
    }
    calls.sequence.push_back(symbol);
  }
  const std::optional<Schedule> schedule =
      count ? schedule_by_count(calls, *count).schedule : find_schedule(calls);
  if (!schedule) return {};

  IterationMarks iterations;
  for (std::size_t call = 0; call < order.size(); ++call) {
    if (const std::int32_t iteration = schedule->places[call].iteration; iteration > 0)
      iterations.add(iteration, issue_of(*order[call], recording));
  }
  return steps_from(iterations.marks(), recording);
}

Steps steps_or_whole(const Recording& recording, const std::optional<StepPattern>& pattern,
                     std::optional<std::int64_t> count) {
  Steps steps = count ? Steps() : marked_steps(recording, pattern);
  if (steps.empty() && !count) steps = stated_steps(recording);
  if (steps.empty()) steps = searched_steps(recording, count);
  if (!steps.empty()) return steps;
  IterationMarks whole;
  for (const Event& event : recording.host) whole.add(1, event.interval);
  for (const Event& work : recording.work) {
    if (recording.host.empty()) whole.add(1, work.interval);
  }
  return steps_from(whole.marks(), recording);
}

std::optional<std::int64_t> number_of(const Step& step) {
  return to_int(cut_last(step.name, '#').after);
}

}  // namespace perfhost::timeline
