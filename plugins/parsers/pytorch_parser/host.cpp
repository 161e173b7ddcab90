#include "host.hpp"

#include <algorithm>
#include <limits>
#include <ranges>
#include <tuple>
#include <utility>

#include "common/base/text.hpp"
#include "common/timeline/nesting.hpp"

namespace perfhost::pytorch {
namespace {

constexpr std::int64_t never = std::numeric_limits<std::int64_t>::min();

/// An event that has started and not ended.
struct OpenEvent {
  Id call = no_id;     ///< which gets its time
  Id owner = no_id;    ///< the call of the innermost operator
  Id counted = no_id;  ///< the call of the counted operator that it is within
  bool ends_chain = false;
  std::int64_t correlation = no_correlation;  ///< of a call of the runtime
};

/// Counts the profiler's steps. Leaving the profiler closes a last one that holds nothing.
class StepCounter {
 public:
  explicit StepCounter(std::size_t threads) : counts_(threads) {}

  void add_step(const HostEvent& step) {
    end_ns_ = std::max(end_ns_, step.end_ns);
    if (!is_among(step.thread, empty_)) empty_.push_back(step.thread);
  }

  /// False if the operator starts in no step.
  bool add_operator(const HostEvent& event) {
    const bool is_within = event.start_ns < end_ns_;
    for (const Id thread : empty_) counts_[thread] += is_within ? 1 : 0;
    empty_.clear();
    return is_within;
  }

  /// Where several threads or processes mark steps, they mark the same ones.
  std::optional<std::int64_t> count() const {
    const std::int64_t most = counts_.empty() ? 0 : std::ranges::max(counts_);
    return most > 0 ? std::optional(most) : std::nullopt;
  }

 private:
  std::vector<std::int64_t> counts_;
  std::vector<Id> empty_;  // threads whose last step has had no operator
  std::int64_t end_ns_ = never;
};

class Nester {
 public:
  Nester(const Events& events, Granularity granularity)
      : events_(events),
        granularity_(granularity),
        nests_(events.threads.size()),
        steps_(nests_.size()) {}

  void add(const HostEvent& event) {
    const Operator& op = events_.operator_of(event.signature);
    if (op.is_step()) steps_.add_step(event);
    if (is_mark(op.kind) && !granularity_.keeps_all()) return;
    // The runtime has a clock of its own, so its calls belong where they start.
    const std::int64_t slack_ns =
        op.role == Role::runtime ? event.end_ns - event.start_ns : timeline::rounding_ns;
    const auto open = [&](OpenEvent* parent) {
      OpenEvent top;
      OpenEvent& around = parent != nullptr ? *parent : top;
      return op.role == Role::op ? open_operator(event, op, around) : open_other(event, op, around);
    };
    nests_[event.thread].enter(event.start_ns, event.end_ns, slack_ns, open, Closer{result_});
  }

  HostCalls finish() && {
    for (Nest& nest : nests_) nest.close_all(Closer{result_});
    for (const HostCall& call : result_.calls | std::views::reverse) {
      if (call.caller == no_id) continue;
      HostCall& caller = result_.calls[call.caller];
      caller.launches |= call.launches;
      caller.delegates |= call.delegates || events_.operator_of(call.work).computes;
    }
    result_.by_correlation.sort();
    result_.by_external_id.sort();
    result_.launches.sort();
    result_.steps = steps_.count();
    return std::move(result_);
  }

 private:
  using Nest = timeline::Nest<OpenEvent>;

  struct Closer {
    void operator()(const OpenEvent& event, std::int64_t self_ns) const {
      if (event.call != no_id) result.calls[event.call].self_ns += self_ns;
    }
    HostCalls& result;
  };

  Id start_call(const HostEvent& event, const OpenEvent& parent) {
    result_.calls.push_back({event.start_ns, 0, event.end_ns - event.start_ns, event.line,
                             event.thread, parent.owner, parent.call, event.signature,
                             event.signature, event.signature});
    return static_cast<Id>(result_.calls.size() - 1);
  }

  OpenEvent open_other(const HostEvent& event, const Operator& op, const OpenEvent& parent) {
    if (op.role == Role::runtime && parent.owner != no_id) {
      result_.calls[parent.owner].launches = true;
      result_.by_correlation.add(event.link, parent.owner);
    }
    OpenEvent open{granularity_.keeps_all() ? start_call(event, parent) : parent.call, parent.owner,
                   parent.counted};
    if (op.role != Role::runtime) return open;
    open.correlation = event.link;
    // The driver's calls have the correlation of the runtime's call around them.
    if (granularity_.gives_spans && event.link != parent.correlation)
      result_.launches.add(event.link, open.call);
    return open;
  }

  OpenEvent open_operator(const HostEvent& event, const Operator& op, OpenEvent& parent) {
    if (!steps_.add_operator(event) && parent.owner == no_id) {
      result_.outside_steps_ns += static_cast<double>(event.end_ns - event.start_ns);
    }
    OpenEvent open{.counted = parent.counted};
    if (granularity_.joins_chains && parent.ends_chain &&
        op.is_like(events_.operator_of(result_.calls[parent.call].inner))) {
      open.call = parent.call;
      extend_chain(result_.calls[open.call], event.signature);
      open.ends_chain = std::exchange(parent.ends_chain, false);
    } else if (granularity_.joins_chains && op.computes && parent.counted != no_id) {
      open.call = parent.counted;
    } else {
      open.call = start_call(event, parent);
      open.ends_chain = true;
    }
    open.owner = open.call;
    if (open.counted == no_id && op.is_counted()) open.counted = open.call;
    if (!events_.device.empty()) result_.by_external_id.add(event.link, open.call);
    return open;
  }

  /// The outermost counted event tells the work, else the innermost that has a shape.
  void extend_chain(HostCall& call, Id signature) const {
    call.inner = signature;
    const Signature& known = events_.signatures[call.work];
    const Signature& next = events_.signatures[signature];
    const bool knows_more = next.op->is_counted() || !next.work.shape.empty();
    if (!known.op->is_counted() && (knows_more || known.work.shape.empty())) call.work = signature;
  }

  const Events& events_;
  Granularity granularity_;
  std::vector<Nest> nests_;
  StepCounter steps_;
  HostCalls result_;
};

}  // namespace

HostCalls nest_host_events(Events& events, Granularity granularity) {
  // Of events with equal times, the outer has the lower id; old versions write it last.
  const auto is_before = [&](const HostEvent& a, const HostEvent& b) {
    if (a.start_ns != b.start_ns) [[likely]]
      return a.start_ns < b.start_ns;
    const auto rest = [&](const HostEvent& event) {
      const bool is_runtime = events.operator_of(event.signature).role == Role::runtime;
      return std::tuple(-event.end_ns, is_runtime, event.link);
    };
    return rest(a) < rest(b);
  };
  if (!std::ranges::is_sorted(events.host, is_before)) {
    std::ranges::stable_sort(events.host, is_before);
  }
  Nester nester(events, granularity);
  for (; !events.host.empty(); events.host.pop_front()) nester.add(events.host.front());
  return std::move(nester).finish();
}

}  // namespace perfhost::pytorch
