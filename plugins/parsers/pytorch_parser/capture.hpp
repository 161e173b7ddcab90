// The trace of a program while it captured its CUDA or HIP graphs. The launches that it recorded
// then ran nothing, but their operators and shapes are those of every later replay.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "events.hpp"
#include "host.hpp"

namespace perfhost::pytorch {

class Capture {
 public:
  /// `name` is for messages. Throws an Error if the events hold no graph's capture.
  Capture(std::string name, Events events);

  struct Fit {
    /// For each kernel, the call that launched it during the capture, or `no_id`.
    std::vector<Id> calls = {};
    std::string fault = {};  ///< why no graph fits; there are no calls then
  };

  /// Finds the graph whose replay ran these kernels in this order, for so many tokens if known.
  Fit fit(std::span<const DeviceKernel* const> kernels, std::optional<std::int64_t> tokens) const;

  const std::string& name() const { return name_; }
  const HostCall& call(Id id) const { return host_.calls[id]; }
  const Signature& signature(Id id) const { return events_.signatures[id]; }

 private:
  struct Node {
    Id call;
    std::string_view kernel;  ///< ROCm names it, and CUDA does not
  };
  struct Graph {
    std::optional<std::int64_t> batch;
    std::vector<Node> kernels = {};
    std::vector<Node> copies = {};  ///< and fills
  };

  void find_graphs();
  Fit fit(const Graph& graph, std::span<const DeviceKernel* const> kernels) const;
  bool could_launch(Id call, const DeviceKernel& kernel) const;
  bool have_same_work(const Fit& a, const Fit& b) const;

  std::string name_;
  Events events_;
  HostCalls host_;
  std::vector<Graph> graphs_;  // by their batches
};

}  // namespace perfhost::pytorch
