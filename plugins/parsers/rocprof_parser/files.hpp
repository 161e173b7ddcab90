// What the files of a run say of each other.
#pragma once

#include <map>
#include <perfhost/binder.hpp>
#include <string>
#include <vector>

#include "common/libraries/gpu/capture.hpp"

namespace perfhost::rocprof {

using Agents = std::map<std::int64_t, gpu::Device>;

struct Files {
  Files(gpu::TraceOptions given, const Binder& binder);

  gpu::TraceOptions options;
  // For each input:
  std::vector<std::string> better;  ///< see gpu::better_forms()
  std::vector<Agents> agents;       ///< from the agent_info.csv beside it
  /// Counters are collected with one kernel at a time, so their times must not be added to a
  /// trace's.
  std::vector<bool> stands_apart;
};

/// Of the GPU's name, or else its architecture: some products are all `AMD Radeon Graphics`.
std::string device_name(const std::string& product, const std::string& architecture);

}  // namespace perfhost::rocprof
