// Ties what ran on the GPU to the operators that launched it.
#pragma once

#include <cstdint>
#include <deque>

#include "events.hpp"
#include "host.hpp"

namespace perfhost::pytorch {

/// One kernel, or all that one operator's call launched on one device.
struct DeviceCall {
  std::int64_t start_ns;
  std::int64_t duration_ns;
  std::int64_t line;
  Id owner;  ///< among the host's calls, if known
  Id name;   ///< of the kernel that takes most of such calls' time
  Id stream;
  Id launch;  ///< among the host's calls; only for spans
  Id kernels = 1;
  /// It is, or is the main kernel of, all that the operator ran: none of that was on another
  /// device.
  bool carries_work = true;
};

struct DeviceCalls {
  std::deque<DeviceCall> calls;  ///< by their starts
  double total_ns = 0;
  double busy_ns = 0;  ///< in which a device ran anything, added over the devices
  double unattributed_ns = 0;
};

/// Empties `events.device`.
DeviceCalls attribute_device_events(Events& events, const HostCalls& host, Granularity granularity);

}  // namespace perfhost::pytorch
