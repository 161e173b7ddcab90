// Gives the kernels of replayed graphs the operators of their capture.
#pragma once

#include <cstddef>
#include <string>

#include "capture.hpp"
#include "device.hpp"

namespace perfhost::pytorch {

struct ReplayCount {
  std::size_t all = 0;
  std::size_t fitted = 0;
  std::string first_fault;
};

/// `calls` has one for each kernel. Those of a replay that does not fit stay without an owner.
ReplayCount attribute_replays(LongList<DeviceCall>& calls, Events& events, HostCalls& host,
                              const Capture& capture);

}  // namespace perfhost::pytorch
