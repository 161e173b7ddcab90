// Durations, the host's time between calls and each call's own cost are kept; every wait is an
// edge. The bounds below come from public traces of V100, A100, H100, B200 and MI300X.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "common/base/sorting.hpp"
#include "common/base/statistics.hpp"
#include "common/timeline/dependency_graph.hpp"
#include "common/timeline/host_lane.hpp"

namespace perfhost::timeline {
namespace {

constexpr std::int64_t clock_tolerance_ns = 10'000;
/// Work that starts this soon after something was waiting for it.
constexpr std::int64_t prompt_ns = 50'000;
/// A wait this long at the start, for nothing in the log, is for work from before the recording.
constexpr std::int64_t backlog_ns = 1'000'000;
/// A CUDA launch returns only when the work so many places before it has ended.
constexpr std::size_t cuda_queue_length = 1024;

/// What the device and the runtime usually take.
struct Delays {
  std::int64_t gap_ns = 1000;      ///< between queued kernels
  std::int64_t latency_ns = 2000;  ///< from the end of a launch to its kernel, on an idle stream
  std::int64_t launch_ns = 0;      ///< a launch that is not blocked
  bool has_queue_limit = false;
};

Delays delays_of(const Recording& recording, const std::vector<LaneCall>& calls) {
  constexpr std::size_t min_samples = 5;
  constexpr std::int64_t max_gap_ns = 20'000;
  std::vector<double> gaps, latencies, launches;
  std::map<Id, std::int64_t> stream_end_ns;
  Delays delays;
  for (const LaneCall& call : calls) {
    for (const Id index : call.work) {
      const Event& work = recording.work[index];
      const auto [entry, is_first] = stream_end_ns.try_emplace(work.track, -max_time_ns);
      const std::int64_t free_ns = std::exchange(entry->second, work.interval.end_ns);
      if (call.kind != LaneCall::Kind::launch) continue;
      if (call.interval.end_ns < free_ns && work.interval.start_ns - free_ns < max_gap_ns)
        gaps.push_back(static_cast<double>(work.interval.start_ns - free_ns));
      if (free_ns < call.interval.start_ns)
        latencies.push_back(static_cast<double>(work.interval.start_ns - call.interval.end_ns));
      launches.push_back(static_cast<double>(call.interval.length_ns()));
      delays.has_queue_limit =
          recording.facts_of(recording.host[call.event]).label().starts_with("cu");
    }
  }
  if (gaps.size() >= min_samples)
    delays.gap_ns =
        std::llround(std::reduce(gaps.begin(), gaps.end()) / static_cast<double>(gaps.size()));
  if (latencies.size() >= min_samples)
    delays.latency_ns = std::min<std::int64_t>(std::llround(*median(latencies)), prompt_ns);
  delays.launch_ns = std::llround(median(launches).value_or(0));
  return delays;
}

class DeviceGraphBuilder {
 public:
  DeviceGraphBuilder(const Recording& recording, const Steps& steps)
      : recording_(recording),
        steps_(steps),
        calls_(host_lane(recording, steps)),
        delays_(delays_of(recording, calls_)),
        graph_(steps.all().front().mark.start_ns),
        begins_(calls_.size(), no_id),
        releases_(recording.work.size(), no_id),
        ends_(recording.work.size(), no_id),
        call_of_(recording.work.size(), no_id),
        step_work_ends_(steps.all().size()) {}

  DependencyGraph build() && {
    const std::vector<HostMoment> moments = host_moments();
    const std::vector<std::vector<Id>> released = release_order(moments);
    std::vector<Id> mark_ends;
    for (std::size_t place = 0; place < moments.size(); ++place) {
      add_host_moment(moments[place]);
      if (moments[place].role == HostMoment::Role::mark_end) mark_ends.push_back(host_);
      if (const Id call = moments[place].call;
          call != no_id && moments[place].role == release_role(calls_[call])) {
        for (const Id index : calls_[call].work) releases_[index] = host_;
      }
      for (const Id index : released[place]) add_work(index);
    }
    graph_.step_bounds.push_back(graph_.add_pinned(steps_.all().front().interval.start_ns));
    for (std::size_t step = 0; step < mark_ends.size(); ++step) {
      const Id end = graph_.add_moment(steps_.all()[step].interval.end_ns);
      for (const Id before : {graph_.step_bounds.back(), mark_ends[step]})
        graph_.add_edge(before, 0, Dependency::wait);
      for (const auto& [track, work_end] : step_work_ends_[step])
        graph_.add_edge(work_end, 0, Dependency::wait);
      graph_.step_bounds.push_back(end);
    }
    return std::move(graph_);
  }

 private:
  struct HostMoment {
    enum class Role : std::uint8_t { call_begin, call_end, loader_begin, loader_end, mark_end };
    std::int64_t ns;
    Role role;
    Id call = no_id;
  };

  struct Stream {
    std::vector<Id> ends;  ///< the moments at which its work so far ends
    /// After a call that may have told it to wait: how much each stream had been given by then.
    std::map<Id, std::size_t> may_wait_for;
    bool has_launched_work = false;
  };

  /// Something that work cannot start before.
  struct Predecessor {
    Id moment;
    std::int64_t usual_ns;
    Dependency kind = Dependency::wait;
  };

  static HostMoment::Role release_role(const LaneCall& call) {
    return call.kind == LaneCall::Kind::launch ? HostMoment::Role::call_end
                                               : HostMoment::Role::call_begin;
  }

  std::vector<HostMoment> host_moments() const {
    using enum HostMoment::Role;
    const Interval all{steps_.all().front().mark.start_ns, steps_.all().back().mark.end_ns};
    std::vector<HostMoment> moments;
    for (Id call = 0; call < calls_.size(); ++call) {
      moments.push_back({calls_[call].interval.start_ns, call_begin, call});
      moments.push_back({calls_[call].interval.end_ns, call_end, call});
    }
    const Union loading = data_loading(recording_);
    for (const Interval& piece : overlapping(loading.pieces(), all)) {
      moments.push_back({clipped(piece, all).start_ns, loader_begin});
      moments.push_back({clipped(piece, all).end_ns, loader_end});
    }
    for (const Step& step : steps_.all()) moments.push_back({step.mark.end_ns, mark_end});
    sort_runs(moments, &HostMoment::ns);
    return moments;
  }

  /// For each of the host's moments, the work that can be added after it. A stream keeps its order,
  /// even where the log's launches do not; work without a launch follows that before it.
  std::vector<std::vector<Id>> release_order(const std::vector<HostMoment>& moments) {
    std::vector<std::size_t> places(recording_.work.size());
    for (std::size_t place = 0; place < moments.size(); ++place) {
      const Id call = moments[place].call;
      if (call == no_id || moments[place].role != release_role(calls_[call])) continue;
      for (const Id index : calls_[call].work) {
        places[index] = place;
        call_of_[index] = call;
      }
    }
    std::vector<std::vector<Id>> released(moments.size());
    std::map<Id, std::size_t> latest_place;
    for (Id index = 0; index < recording_.work.size(); ++index) {
      const Event& work = recording_.work[index];
      if (steps_.of_work(index) == after_steps) continue;
      Stream& stream = streams_[work.track];
      if (call_of_[index] == no_id && !latest_place.contains(work.track)) {
        stream.ends.push_back(graph_.add_pinned(work.interval.end_ns));
        continue;
      }
      std::size_t& place = latest_place[work.track];
      place = std::max(place, places[index]);
      released[place].push_back(index);
    }
    return released;
  }

  std::int64_t at(Id moment) const { return graph_.recorded_ns(moment); }
  Dependency host_kind() const { return is_loading_ ? Dependency::loader : Dependency::host; }
  bool is_in_first_step(std::int64_t ns) const { return ns < steps_.all().front().interval.end_ns; }

  /// Of the first `count` of a stream's work, the last that had ended by then.
  Id ended_by(const Stream& stream, std::size_t count, std::int64_t ns) const {
    const auto given = std::span(stream.ends).first(count);
    const auto after = std::ranges::upper_bound(given, ns, {}, [&](Id end) { return at(end); });
    return after != given.begin() ? *(after - 1) : no_id;
  }

  /// The same over all streams but one.
  Id last_ended_by(std::int64_t ns, const Stream* but = nullptr) const {
    Id last = no_id;
    for (const auto& [track, stream] : streams_) {
      const Id end = &stream != but ? ended_by(stream, stream.ends.size(), ns) : no_id;
      if (end != no_id && (last == no_id || at(end) > at(last))) last = end;
    }
    return last;
  }

  // ---- The host

  void add_host_moment(const HostMoment& moment) {
    using enum HostMoment::Role;
    const Id before = std::exchange(host_, graph_.add_moment(moment.ns));
    std::int64_t own_ns = moment.ns - at(before);
    Dependency kind = host_kind();
    if (moment.call != no_id) thread_ = recording_.host[calls_[moment.call].event].track;
    if (moment.role == call_begin) begins_[moment.call] = host_;
    if (moment.role == loader_begin || moment.role == loader_end)
      is_loading_ = moment.role == loader_begin;
    if (moment.role == call_end) {
      const LaneCall& call = calls_[moment.call];
      const std::int64_t cost_ns = add_waits(call);
      // Another thread's calls may have come in between, and that time is theirs.
      if (before == begins_[moment.call]) own_ns = std::clamp<std::int64_t>(cost_ns, 0, own_ns);
      if (call.work.empty() && own_ns > backlog_ns && last_launched_ == no_id && !is_loading_)
        kind = Dependency::backlog;
    }
    graph_.add_edge(before, own_ns, kind, thread_);
  }

  /// Adds the edges by which a call's end waits for the device, and gives the time left for itself.
  std::int64_t add_waits(const LaneCall& call) {
    const std::int64_t end_ns = call.interval.end_ns;
    std::vector<Id> awaited;
    switch (call.kind) {
      case LaneCall::Kind::launch: return wait_for_queue(call);
      case LaneCall::Kind::batch_launch: break;
      case LaneCall::Kind::stream_wait: note_stream_wait(); break;
      case LaneCall::Kind::blocking_copy:
        if (ends_[call.work.back()] != no_id) awaited.push_back(ends_[call.work.back()]);
        break;
      case LaneCall::Kind::device_sync:
        for (const auto& [track, stream] : streams_)
          awaited.push_back(ended_by(stream, stream.ends.size(), end_ns + clock_tolerance_ns));
        break;
      case LaneCall::Kind::stream_sync:
        if (last_launched_ != no_id && at(last_launched_) <= end_ns + clock_tolerance_ns)
          awaited.push_back(last_launched_);
        [[fallthrough]];
      case LaneCall::Kind::event_sync:
        if (const Id last = last_ended_by(end_ns + clock_tolerance_ns);
            last != no_id && at(last) > call.interval.start_ns)
          awaited.push_back(last);
    }
    std::erase(awaited, no_id);
    std::int64_t free_ns = call.interval.start_ns;
    for (const Id end : awaited) free_ns = std::max(free_ns, at(end));
    for (const Id end : awaited)
      graph_.add_edge(end, end_ns - free_ns,
                      call.is_in_operator ? Dependency::blocking : Dependency::wait, call.event);
    return end_ns - free_ns;
  }

  std::int64_t wait_for_queue(const LaneCall& call) {
    constexpr std::size_t nearly_full = 900;
    const std::vector<Id>& ends = streams_[recording_.work[call.work.front()].track].ends;
    if (!delays_.has_queue_limit || ends.size() < nearly_full) return call.interval.length_ns();
    if (ends.size() >= cuda_queue_length) {
      const Id oldest = ends[ends.size() - cuda_queue_length];
      graph_.add_edge(oldest, std::min<std::int64_t>(call.interval.end_ns - at(oldest), 0),
                      Dependency::wait);
    }
    const bool was_blocked = at(ends[ends.size() - nearly_full]) > call.interval.start_ns &&
                             call.interval.length_ns() > 3 * delays_.launch_ns;
    return was_blocked ? delays_.launch_ns : call.interval.length_ns();
  }

  void note_stream_wait() {
    std::map<Id, std::size_t> given;
    for (const auto& [track, stream] : streams_) {
      if (!stream.ends.empty()) given[track] = stream.ends.size();
    }
    for (auto& [track, stream] : streams_) stream.may_wait_for = given;
  }

  // ---- The device

  std::vector<Predecessor> predecessors_of(Id index, Stream& stream) {
    const Event& work = recording_.work[index];
    const std::int64_t start_ns = work.interval.start_ns;
    std::vector<Predecessor> all;
    if (call_of_[index] != no_id) {
      const bool is_after_call = calls_[call_of_[index]].kind == LaneCall::Kind::launch;
      all.push_back(
          {releases_[index], delays_.latency_ns, is_after_call ? Dependency::wait : host_kind()});
    }
    if (!stream.ends.empty()) all.push_back({stream.ends.back(), delays_.gap_ns});
    const std::int64_t ready_ns = at(latest_of(all).moment);
    if (start_ns - ready_ns > clock_tolerance_ns) {
      const Id seen =
          last_ended_by(start_ns + std::max<std::int64_t>(delays_.gap_ns, 1000), &stream);
      if (seen != no_id && at(seen) > ready_ns && start_ns - at(seen) <= prompt_ns)
        all.push_back({seen, delays_.gap_ns});
    }
    for (const auto& [track, count] : std::exchange(stream.may_wait_for, {})) {
      const Id end = track != work.track ? ended_by(streams_[track], count, start_ns) : no_id;
      if (end != no_id) all.push_back({end, delays_.gap_ns, Dependency::possible_wait});
    }
    return all;
  }

  const Predecessor& latest_of(const std::vector<Predecessor>& all) const {
    return *std::ranges::max_element(all, {},
                                     [&](const Predecessor& each) { return at(each.moment); });
  }

  /// The last of its predecessors keeps the delay that was recorded, if that is one that it
  /// explains.
  void add_work(Id index) {
    const Event& work = recording_.work[index];
    Stream& stream = streams_[work.track];
    const std::vector<Predecessor> all = predecessors_of(index, stream);
    const Predecessor& latest = latest_of(all);
    const Id start = graph_.add_moment(work.interval.start_ns);
    for (const Predecessor& each : all) {
      const std::int64_t delay_ns = work.interval.start_ns - at(each.moment);
      const bool is_in_call =
          each.kind == host_kind() &&
          work.interval.start_ns <= calls_[call_of_[index]].interval.end_ns + prompt_ns;
      if (&each != &latest) {
        graph_.add_edge(each.moment, std::min(delay_ns, each.usual_ns), each.kind, thread_);
      } else if (delay_ns > backlog_ns && !stream.has_launched_work &&
                 is_in_first_step(at(each.moment))) {
        graph_.add_edge(each.moment, delay_ns, Dependency::backlog);
      } else if (delay_ns <= prompt_ns || is_in_call) {
        graph_.add_edge(each.moment, delay_ns, each.kind, thread_);
      } else {
        graph_.add_edge(each.moment, each.usual_ns, each.kind, thread_);
        graph_.unexplained_ns += delay_ns;
      }
    }
    const Id end = ends_[index] = graph_.add_moment(work.interval.end_ns);
    graph_.add_edge(start, work.interval.length_ns(), Dependency::work, index);
    stream.ends.push_back(end);
    stream.has_launched_work = true;
    last_launched_ = end;
    if (const StepIndex step = steps_.of_work(index); step >= 0)
      step_work_ends_[step][work.track] = end;
  }

  const Recording& recording_;
  const Steps& steps_;
  const std::vector<LaneCall> calls_;
  const Delays delays_;
  DependencyGraph graph_;

  std::vector<Id> begins_;                        // the moment of each call's begin
  std::vector<Id> releases_, ends_, call_of_;     // for each piece of work
  std::vector<std::map<Id, Id>> step_work_ends_;  // for each step, the last on each stream
  std::map<Id, Stream> streams_;
  Id host_ = DependencyGraph::origin;
  Id thread_ = no_id;
  Id last_launched_ = no_id;
  bool is_loading_ = false;
};

}  // namespace

DependencyGraph device_graph(const Recording& recording, const Steps& steps) {
  return DeviceGraphBuilder(recording, steps).build();
}

}  // namespace perfhost::timeline
