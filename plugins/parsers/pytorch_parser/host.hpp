// Turns the nested events of the host's threads into calls that do not overlap.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>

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
  bool launches = false;   ///< it, or something that it called, used the GPU
  bool delegates = false;  ///< other calls within it do convolutions, products or attention
};

struct HostCalls {
  std::deque<HostCall> calls;            ///< by their starts
  timeline::LaunchIndex by_correlation;  ///< the operator around a call of the runtime
  timeline::LaunchIndex by_external_id;
  timeline::LaunchIndex launches;     ///< that call itself; only for spans
  std::optional<std::int64_t> steps;  ///< profiler steps in which an operator ran
  double outside_steps_ns = 0;        ///< of operators
};

/// Empties `events.host`.
HostCalls nest_host_events(Events& events, Granularity granularity);

}  // namespace perfhost::pytorch
