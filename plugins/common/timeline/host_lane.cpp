#include "common/timeline/host_lane.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/model/operations.hpp>
#include <set>
#include <utility>

#include "common/base/sorting.hpp"
#include "common/timeline/dependency_graph.hpp"

namespace perfhost::timeline {
namespace {

/// The names are those of the CUDA and HIP runtimes, which every profiler keeps.
std::optional<LaneCall::Kind> waiting_kind(const Event& event, std::string_view name) {
  if (contains(name, "StreamWaitEvent")) return LaneCall::Kind::stream_wait;
  if (name == "cudaFree" || name == "hipFree") return LaneCall::Kind::device_sync;
  if (event.kind != SpanKind::sync) return std::nullopt;
  if (contains(name, "EventSync")) return LaneCall::Kind::event_sync;
  return contains(name, "StreamSync") || contains(name, "Memcpy") ? LaneCall::Kind::stream_sync
                                                                  : LaneCall::Kind::device_sync;
}

/// Even an asynchronous copy blocks if its memory is pageable.
LaneCall::Kind launching_kind(const LaneCall& call, const Recording& recording) {
  const Event& first = recording.work[call.work.front()];
  const SpanFacts& facts = recording.facts_of(first);
  const bool may_block = recording.host[call.event].kind == SpanKind::sync ||
                         (facts.activity == Activity::copy &&
                          (contains(facts.impl, "Pageable") || contains(facts.impl, "-> Host")));
  if (may_block && first.interval.start_ns < call.interval.end_ns)
    return LaneCall::Kind::blocking_copy;
  return call.work.size() > 1 ? LaneCall::Kind::batch_launch : LaneCall::Kind::launch;
}

bool is_in_operator(const Event& call, const Recording& recording) {
  const Event* parent = recording.launch_of(call);
  return parent != nullptr && parent->kind == SpanKind::op &&
         recording.facts_of(*parent).op != model::op::runtime;
}

void refuse_one_time_work(std::string_view name) {
  if (contains(name, "StreamBeginCapture") || name.ends_with("(dynamo_timed)")) {
    throw Unreplayable(
        fmt::format("a step captures a graph or compiles the model ({}), which later steps do not; "
                    "record after the warm-up",
                    in_quotes(name, 60)));
  }
}

/// The backward pass hands over twice in a step, and a few times more under checkpointing.
void refuse_concurrent_threads(const std::vector<LaneCall>& calls, const Recording& recording,
                               std::size_t steps) {
  std::size_t launches = 0;
  std::size_t turns = 0;
  Id last = no_id;
  for (const LaneCall& call : calls) {
    if (call.work.empty()) continue;
    ++launches;
    if (std::exchange(last, recording.host[call.event].track) != recording.host[call.event].track)
      ++turns;
  }
  if (turns > 16 * steps && turns > launches / 10)
    throw Unreplayable(
        "several threads launch work side by side, and the log does not show what they wait for");
}

}  // namespace

std::vector<LaneCall> host_lane(const Recording& recording, const Steps& steps) {
  std::vector<std::pair<Id, Id>> work_by_cause;
  std::set<Id> threads;
  for (Id index = 0; index < recording.work.size(); ++index) {
    const Id cause = recording.work[index].cause;
    if (cause == no_id || steps.of_work(index) < 0) continue;
    work_by_cause.emplace_back(cause, index);
    threads.insert(recording.host[cause].track);
  }
  if (threads.empty())
    throw Unreplayable(
        "no work of a step has a launch in the log; for PyTorch, record with "
        "ProfilerActivity.CPU");
  for (const Event& event : recording.host) {
    if (event.kind == SpanKind::step) threads.insert(event.track);
  }

  sort_runs(work_by_cause, std::identity());
  auto launched = work_by_cause.begin();
  std::vector<LaneCall> found;
  // What a name tells is worked out once for each, and for whether its span is a `sync`.
  std::vector<std::optional<std::optional<LaneCall::Kind>>> kinds(2 * recording.facts.size());
  for (Id id = 0; id < recording.host.size(); ++id) {
    const Event& event = recording.host[id];
    std::vector<Id> work;
    for (; launched != work_by_cause.end() && launched->first == id; ++launched)
      work.push_back(launched->second);
    if (steps.of_host(event.interval.start_ns) < 0 || !threads.contains(event.track)) continue;
    auto& waiting = kinds[(2 * std::size_t{event.facts}) + (event.kind == SpanKind::sync ? 1 : 0)];
    if (!waiting) {
      refuse_one_time_work(recording.facts_of(event).label());
      waiting.emplace(waiting_kind(event, recording.facts_of(event).label()));
    }
    const auto kind = work.empty() ? *waiting : LaneCall::Kind::launch;
    if (kind)
      found.push_back(
          {id, event.interval, *kind, std::move(work), is_in_operator(event, recording)});
  }
  sort_runs(found, [](const LaneCall& call) {
    return std::pair(call.interval.start_ns, -call.interval.end_ns);
  });

  // A call within another, such as the driver's within the runtime's, is part of that.
  std::vector<LaneCall> calls;
  for (LaneCall& call : found) {
    if (calls.empty() || call.interval.start_ns >= calls.back().interval.end_ns ||
        call.interval.end_ns > calls.back().interval.end_ns ||
        recording.host[call.event].track != recording.host[calls.back().event].track) {
      calls.push_back(std::move(call));
    } else {
      calls.back().work.insert(calls.back().work.end(), call.work.begin(), call.work.end());
    }
  }
  for (LaneCall& call : calls) {
    std::ranges::sort(call.work);
    if (!call.work.empty()) call.kind = launching_kind(call, recording);
  }
  refuse_concurrent_threads(calls, recording, steps.all().size());
  return calls;
}

}  // namespace perfhost::timeline
