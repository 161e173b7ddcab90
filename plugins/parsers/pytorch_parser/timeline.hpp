// A whole trace, once its events are nested, tied to their launches and placed in steps.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "common/timeline/steps.hpp"
#include "device.hpp"
#include "host.hpp"
#include "replays.hpp"

namespace perfhost::pytorch {

struct Timeline {
  /// Uses up the host's and the device's events. A trace that is cut has no steps.
  Timeline(Events& events, Granularity granularity, bool is_cut, const Capture* capture);

  struct Device {
    std::int64_t busy_ns = 0;
    std::vector<std::int64_t> busy_ns_by_step;
  };

  HostCalls host;
  LongList<DeviceCall> device_calls;  ///< by their starts
  ReplayCount replays;                ///< counted only if there is a capture
  timeline::Steps steps;
  std::map<std::int64_t, Device> devices;
  bool lacks_kernels = false;  ///< operators ran on a GPU, but the trace has no device
};

}  // namespace perfhost::pytorch
