// Turns the nested events of the host's threads into calls that do not overlap.
#pragma once

#include <cstdint>
#include <vector>

#include "common/timeline/context.hpp"
#include "common/timeline/steps.hpp"
#include "events.hpp"

namespace perfhost::pytorch {

/// One event, or the chain of events that is one operation: conv2d, convolution, _convolution,
/// cudnn_convolution.
struct HostCall {
  std::int64_t start_ns;
  std::int64_t self_ns;
  std::int64_t inclusive_ns;
  std::int64_t line;
  Id thread;
  Id caller;  ///< the operator's call around it, if any
  Id parent;  ///< the innermost call around it, of any kind
  // Signatures: of the outermost event, of the innermost, and of the one that tells the work.
  Id outer;
  Id inner;
  Id work;
  Id context;
  bool launches = false;    ///< it, or something that it called, used the GPU
  bool delegates = false;   ///< other calls within it do convolutions, products or attention
  bool holds_work = false;  ///< other calls within it have work of any kind
};

/// Where the host began work on a device.
struct Launch {
  std::int64_t start_ns;
  Id owner;  ///< the call of the innermost operator around it, if any
  Id span;   ///< its own call, which it has only for spans
  Id context;
  Id collective;  ///< the signature around it that says most of one, if any
  bool replays_graph;
  Id batch = no_id;  ///< the signature of the serving step around it, if any
};

struct HostCalls {
  /// What DeviceCall::owner numbers: these calls, and then the captured ones.
  const HostCall& owner(Id id) const {
    return id < calls.size() ? calls[id] : captured[id - calls.size()];
  }
  std::size_t owner_count() const { return calls.size() + captured.size(); }

  LongList<HostCall> calls;  ///< by their starts
  /// For each replay of a graph, the calls that its capture recorded. They take no time of the
  /// host.
  LongList<HostCall> captured;
  LongList<Launch> launches;
  timeline::LaunchIndex by_correlation;  ///< among the launches
  timeline::LaunchIndex by_external_id;  ///< among the calls
  timeline::Contexts contexts;
  std::vector<timeline::StepMark> marks;
};

/// Empties `events.host`.
HostCalls nest_host_events(Events& events, Granularity granularity);

}  // namespace perfhost::pytorch
