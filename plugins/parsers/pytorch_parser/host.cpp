#include "host.hpp"

#include <algorithm>
#include <queue>
#include <ranges>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "common/timeline/nesting.hpp"

namespace perfhost::pytorch {
namespace {

/// An event that has started and not ended.
struct OpenEvent {
  Id call = no_id;     ///< which gets its time
  Id owner = no_id;    ///< the call of the innermost operator
  Id counted = no_id;  ///< the call of the counted operator that it is within
  Id context = timeline::Contexts::top;
  Id collective = no_id;  ///< as in Launch
  Id batch = no_id;       ///< as in Launch
  bool ends_chain = false;
  bool is_waiting = false;
};

/// Leads from a gradient to the operator that it is of. Operators take the number of the next node
/// of the backward graph, so of those that share one, the last made the node.
class ForwardCalls {
 public:
  void add(const HostEvent& event, Id context) {
    Forward& known = calls_.try_emplace(event.sequence, Forward{event.thread}).first->second;
    // Each thread counts by itself, and a gradient does not name its forward thread's id.
    if (known.thread != event.thread) known.thread = no_id;
    known.context = context;
  }

  /// `no_id` if it is unknown or ambiguous.
  Id context_of(const HostEvent& gradient) const {
    const auto found = calls_.find(gradient.sequence);
    return found != calls_.end() && found->second.thread != no_id ? found->second.context : no_id;
  }

 private:
  struct Forward {
    Id thread;
    Id context = no_id;
  };
  std::unordered_map<std::int32_t, Forward> calls_;
};

class Nester {
 public:
  Nester(Events& events, Granularity granularity)
      : events_(events), granularity_(granularity), threads_(events.threads.size()) {}

  void add(const HostEvent& event) {
    const Operator& op = events_.operator_of(event.signature);
    if (op.is_step())
      result_.marks.push_back({{event.start_ns, event.end_ns}, event.thread, op.name});
    Thread& thread = threads_[event.thread];
    // The runtime has a clock of its own, so its calls belong where they start.
    const std::int64_t slack_ns =
        op.role == Role::runtime ? event.end_ns - event.start_ns : timeline::rounding_ns;
    const auto open = [&](OpenEvent* parent) {
      OpenEvent top;
      OpenEvent& around = parent != nullptr ? *parent : top;
      OpenEvent opened = around;
      opened.ends_chain = false;
      opened.context = context_of(event, op, around.context);
      opened.collective = collective_of(event, around.collective);
      if (op.batch && (around.batch == no_id ||
                       op.batch->detail() >= events_.operator_of(around.batch).batch->detail()))
        opened.batch = event.signature;
      op.role == Role::op ? open_operator(event, op, around, opened)
                          : open_other(event, op, opened);
      return opened;
    };
    thread.nest.enter(event.start_ns, event.end_ns, slack_ns, open, Closer{result_});
  }

  HostCalls finish() && {
    for (Thread& thread : threads_) thread.nest.close_all(Closer{result_});
    for (const HostCall& call : result_.calls | std::views::reverse) {
      if (call.caller == no_id) continue;
      HostCall& caller = result_.calls[call.caller];
      caller.launches |= call.launches;
      caller.delegates |= call.delegates || events_.operator_of(call.work).computes;
      caller.holds_work |= call.holds_work || events_.signatures[call.work].work.is_known();
    }
    return std::move(result_);
  }

 private:
  struct Thread {
    timeline::Nest<OpenEvent> nest;
    std::int64_t correlation = no_correlation;  ///< of its last call of the runtime
  };

  struct Closer {
    void operator()(const OpenEvent& event, std::int64_t self_ns) const {
      if (event.call != no_id) result.calls[event.call].self_ns += self_ns;
    }
    HostCalls& result;
  };

  Id context_of(const HostEvent& event, const Operator& op, Id context) {
    if (!granularity_.tells_context) return context;
    timeline::Contexts& contexts = result_.contexts;
    if (op.role == Role::module) return contexts.in_module(context, op.name);
    if (op.is_users_range) context = contexts.in_annotation(context, op.name);
    if (!op.training_pass.empty()) context = contexts.in_pass(context, op.training_pass);
    if (event.sequence == no_sequence) return context;
    if (op.training_pass != timeline::pass::backward) {
      forward_calls_.add(event, context);
      return context;
    }
    const Id forward = forward_calls_.context_of(event);
    return forward != no_id ? contexts.in_modules_of(context, forward) : context;
  }

  Id collective_of(const HostEvent& event, Id outer) const {
    const Collective& own = events_.signatures[event.signature].collective;
    if (own.source == Collective::Source::none) return outer;
    const bool is_better =
        outer == no_id || own.is_better_than(events_.signatures[outer].collective);
    return is_better ? event.signature : outer;
  }

  /// `opened` still has the owner and the call of the event around this one.
  Id start_call(const HostEvent& event, const OpenEvent& opened) {
    result_.calls.push_back({event.start_ns, 0, event.end_ns - event.start_ns, event.line,
                             event.thread, opened.owner, opened.call, event.signature,
                             event.signature, event.signature, opened.context});
    return static_cast<Id>(result_.calls.size() - 1);
  }

  void open_other(const HostEvent& event, const Operator& op, OpenEvent& opened) {
    const bool waits = op.kind == model::SpanKind::sync;
    const bool is_record = granularity_.keeps_all()
                               ? op.role != Role::module || granularity_.gives_spans
                               : waits && !opened.is_waiting;
    if (is_record) opened.call = start_call(event, opened);
    opened.is_waiting |= waits;
    if (op.role != Role::runtime) return;
    if (opened.owner != no_id) result_.calls[opened.owner].launches = true;
    // The driver's calls have the correlation of the runtime's call around them.
    if (std::exchange(threads_[event.thread].correlation, event.link) == event.link) return;
    result_.by_correlation.add(event.link, static_cast<Id>(result_.launches.size()));
    result_.launches.push_back({event.start_ns, opened.owner, opened.call, opened.context,
                                opened.collective, op.replays_graph, opened.batch});
  }

  /// Lets an event and the one around it tell each other what their work needs.
  void complete_work(HostEvent& event, const OpenEvent& parent) {
    const Work& work = events_.signatures[event.signature].work;
    if (work.needs<NeedsLengths>() != nullptr && parent.batch != no_id)
      event.signature = events_.complete(event.signature, parent.batch);
    if (work.needs<Allocation>() == nullptr || parent.owner == no_id) return;
    Id& outer = result_.calls[parent.owner].work;
    if (events_.signatures[outer].work.needs<NeedsResult>() != nullptr)
      outer = events_.complete(outer, event.signature);
  }

  void open_operator(HostEvent event, const Operator& op, OpenEvent& parent, OpenEvent& opened) {
    complete_work(event, parent);
    if (granularity_.joins_chains && parent.ends_chain &&
        op.is_like(events_.operator_of(result_.calls[parent.call].inner))) {
      extend_chain(result_.calls[opened.call], event.signature);
      opened.ends_chain = std::exchange(parent.ends_chain, false);
    } else if (granularity_.joins_chains && op.computes && parent.counted != no_id) {
      opened.call = parent.counted;
    } else {
      opened.call = start_call(event, opened);
      opened.ends_chain = true;
    }
    opened.owner = opened.call;
    if (opened.counted == no_id && op.is_counted()) opened.counted = opened.call;
    if (!events_.device.empty()) result_.by_external_id.add(event.link, opened.call);
  }

  /// The outermost counted event tells the work, else the innermost that has a shape.
  void extend_chain(HostCall& call, Id signature) const {
    call.inner = signature;
    const Signature& known = events_.signatures[call.work];
    const Signature& next = events_.signatures[signature];
    const bool knows_more = next.op->is_counted() || next.work.is_known();
    if (!known.op->is_counted() && (knows_more || !known.work.is_known())) call.work = signature;
  }

  Events& events_;
  Granularity granularity_;
  std::vector<Thread> threads_;
  ForwardCalls forward_calls_;
  HostCalls result_;
};

}  // namespace

HostCalls nest_host_events(Events& events, Granularity granularity) {
  // Of events with equal times, the outer has the lower id; old versions write it last.
  const auto is_before = [&](const HostEvent& a, const HostEvent& b) {
    if (a.start_ns != b.start_ns) [[likely]]
      return a.start_ns < b.start_ns;
    const auto rest = [&](const HostEvent& event) {
      const Operator& op = events.operator_of(event.signature);
      return std::tuple(-event.end_ns, !op.is_step(), op.role == Role::runtime, event.link,
                        event.order);
    };
    return rest(a) < rest(b);
  };
  using Lane = LongList<HostEvent>*;
  const auto is_later = [&](Lane a, Lane b) { return is_before(b->front(), a->front()); };
  std::priority_queue<Lane, std::vector<Lane>, decltype(is_later)> lanes(is_later);
  for (HostLane& lane : events.host) {
    if (!std::ranges::is_sorted(lane.events, is_before))
      std::ranges::stable_sort(lane.events, is_before);
    if (!lane.events.empty()) lanes.push(&lane.events);
  }
  Nester nester(events, granularity);
  while (!lanes.empty()) {
    const Lane lane = lanes.top();
    lanes.pop();
    do {
      nester.add(lane->front());
      lane->pop_front();
    } while (!lane->empty() && (lanes.empty() || is_later(lanes.top(), lane)));
    if (!lane->empty()) lanes.push(lane);
  }
  return std::move(nester).finish();
}

}  // namespace perfhost::pytorch
