// Ties what ran on the GPU to the operators that launched it.
#pragma once

#include <cstdint>

#include "events.hpp"
#include "host.hpp"

namespace perfhost::pytorch {

/// One kernel, or all that one operator's call launched on one device.
struct DeviceCall {
  std::int64_t start_ns;
  std::int64_t duration_ns;
  std::int64_t line;
  Id kernel;  ///< the one that takes most of such calls' time
  Id stream;
  Id launch;  ///< among the host's launches, if known
  /// For HostCalls::owner(), if known. A replayed graph's kernels have one only from its capture:
  /// an operator around the replay says nothing about any of them.
  Id owner;
  timeline::StepIndex step = timeline::before_steps;
  Id kernels = 1;
  /// It is, or is the main kernel of, all that the operator ran: none of that was on another
  /// device.
  bool carries_work = true;
};

/// A call for each event, by their starts. Empties `events.device`.
LongList<DeviceCall> attribute_device_events(Events& events, HostCalls& host);

/// Makes one call of the kernels of each operator's call, or for spans chooses the one that carries
/// its work. Collectives and transfers stay by themselves.
void group_by_operator(LongList<DeviceCall>& calls, const Events& events, const HostCalls& host,
                       Granularity granularity);

}  // namespace perfhost::pytorch
