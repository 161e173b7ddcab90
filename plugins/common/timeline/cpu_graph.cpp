#include <algorithm>
#include <cmath>
#include <map>

#include "common/timeline/dependency_graph.hpp"
#include "common/timeline/recording_steps.hpp"

namespace perfhost::timeline {
namespace {

struct Segment {
  Interval interval;
  Dependency kind;
  Id work;
  std::size_t step;
};

Id busiest_thread(const Recording& recording) {
  std::map<Id, double> ms_of;
  for (const Event& work : recording.work) {
    if (recording.facts_of(work).activity != Activity::communication)
      ms_of[work.track] += work.own_ms;
  }
  if (ms_of.empty()) return recording.work.front().track;
  return std::ranges::max_element(ms_of, {}, [](const auto& each) { return each.second; })->first;
}

/// Each moment of the steps goes to the innermost call of the main thread. Where that has none, it
/// goes to a call of another thread, which the main one is then taken to wait for.
std::vector<Segment> segments_of(const Recording& recording, const Steps& steps, Id main_thread) {
  const Union loading = data_loading(recording);
  std::vector<std::int64_t> cuts;
  std::vector<Id> order;
  for (const Event& work : recording.work) {
    cuts.insert(cuts.end(), {work.interval.start_ns, work.interval.end_ns});
    order.push_back(static_cast<Id>(order.size()));
  }
  for (const Interval& piece : loading.pieces())
    cuts.insert(cuts.end(), {piece.start_ns, piece.end_ns});
  for (const Step& step : steps.all())
    cuts.insert(cuts.end(), {step.interval.start_ns, step.interval.end_ns});
  std::ranges::sort(cuts);
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
  const auto interval_of = [&](Id work) { return recording.work[work].interval; };
  std::ranges::stable_sort(order, {}, [&](Id work) {
    return std::pair(interval_of(work).start_ns, -interval_of(work).end_ns);
  });

  std::vector<Segment> segments;
  std::vector<Id> open_here, open_elsewhere;
  auto next = order.begin();
  std::size_t step = 0;
  for (std::size_t cut = 0; cut + 1 < cuts.size(); ++cut) {
    const Interval interval{cuts[cut], cuts[cut + 1]};
    for (; next != order.end() && interval_of(*next).start_ns <= interval.start_ns; ++next)
      (recording.work[*next].track == main_thread ? open_here : open_elsewhere).push_back(*next);
    Id work = no_id;
    for (std::vector<Id>* open : {&open_elsewhere, &open_here}) {
      while (!open->empty() && interval_of(open->back()).end_ns <= interval.start_ns)
        open->pop_back();
      if (!open->empty()) work = open->back();
    }
    while (step < steps.all().size() && steps.all()[step].interval.end_ns <= interval.start_ns)
      ++step;
    if (step == steps.all().size() || interval.start_ns < steps.all().front().interval.start_ns)
      continue;
    if (!overlapping(loading.pieces(), interval).empty()) {
      segments.push_back({interval, Dependency::loader, no_id, step});
    } else {
      segments.push_back(
          {interval, work != no_id ? Dependency::work : Dependency::host, work, step});
    }
  }
  return segments;
}

/// Shrinks each call to its fastest time among the steps, and likewise the time between the calls.
/// A loader keeps its time, since it stalls in some steps only.
class Minima {
 public:
  Minima(const Recording& recording, const Steps& steps, const std::vector<Segment>& segments)
      : work_ns_(recording.work.size()),
        host_ns_(steps.all().size()),
        best_work_ns_(recording.work.size()) {
    for (const Segment& segment : segments) {
      if (segment.kind == Dependency::work) work_ns_[segment.work] += segment.interval.length_ns();
      if (segment.kind == Dependency::host) host_ns_[segment.step] += segment.interval.length_ns();
    }
    best_host_ns_ = *std::min_element(
        host_ns_.begin() + static_cast<std::ptrdiff_t>(first_steady_step(steps)), host_ns_.end());
    // The nth call of a kernel in one step is the same layer as the nth in another.
    std::map<std::pair<StepIndex, Id>, std::size_t> counts;
    for (Id index = 0; index < recording.work.size(); ++index) {
      const Id facts = recording.work[index].facts;
      const std::size_t nth = counts[{steps.of_work(index), facts}]++;
      std::int64_t& best = layers_.try_emplace({facts, nth}, max_time_ns).first->second;
      if (work_ns_[index] > 0) best = std::min(best, work_ns_[index]);
      best_work_ns_[index] = &best;
    }
  }

  std::int64_t length_ns(const Segment& segment) const {
    const auto scaled = [&](std::int64_t best_ns, std::int64_t own_ns) {
      return std::llround(static_cast<double>(segment.interval.length_ns()) *
                          static_cast<double>(best_ns) / static_cast<double>(own_ns));
    };
    if (segment.kind == Dependency::work)
      return scaled(*best_work_ns_[segment.work], work_ns_[segment.work]);
    return segment.kind == Dependency::host ? scaled(best_host_ns_, host_ns_[segment.step])
                                            : segment.interval.length_ns();
  }

 private:
  std::vector<std::int64_t> work_ns_, host_ns_;
  std::map<std::pair<Id, std::size_t>, std::int64_t> layers_;
  std::vector<const std::int64_t*> best_work_ns_;
  std::int64_t best_host_ns_ = 0;
};

}  // namespace

DependencyGraph cpu_graph(const Recording& recording, const Steps& steps, bool by_minima) {
  const Id thread = busiest_thread(recording);
  const std::vector<Segment> segments = segments_of(recording, steps, thread);
  std::optional<Minima> minima;
  if (by_minima) minima.emplace(recording, steps, segments);
  DependencyGraph graph(steps.all().front().interval.start_ns);
  graph.step_bounds.assign(steps.all().size() + 1, DependencyGraph::origin);
  for (const Segment& segment : segments) {
    const Id end = graph.step_bounds[segment.step + 1] = graph.add_moment(segment.interval.end_ns);
    graph.add_edge(end - 1, minima ? minima->length_ns(segment) : segment.interval.length_ns(),
                   segment.kind, segment.kind == Dependency::work ? segment.work : thread);
  }
  for (std::size_t step = 1; step < graph.step_bounds.size(); ++step)
    graph.step_bounds[step] = std::max(graph.step_bounds[step], graph.step_bounds[step - 1]);
  return graph;
}

}  // namespace perfhost::timeline
