// The figures of each step of each device.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "common/present/shares.hpp"
#include "common/timeline/breakdown.hpp"
#include "common/timeline/steps.hpp"

namespace perfhost::steps {

/// Of the computing that a step launched.
struct Arithmetic {
  double flops = 0;
  double at_peak_ms = 0;  ///< what the flops would take at the peak for their type
  bool lacks_peak = false;
  double kernel_ms = 0;
  present::Shares without_flops = {};  ///< by operator

  void add(const Arithmetic& other);
  std::optional<double> mfu_pct(double wall_ms) const;
  std::optional<double> without_flops_pct() const;

  static auto members(auto& self) {
    return std::tie(self.flops, self.at_peak_ms, self.lacks_peak, self.kernel_ms,
                    self.without_flops);
  }
};

struct StepFigures {
  std::string source, scope;
  std::optional<std::int64_t> rank;
  std::optional<std::int64_t> number;  ///< none for a whole recording
  std::string name;
  bool is_cpu = false;
  bool is_warmup = false;
  timeline::Breakdown parts;
  Arithmetic arithmetic;
  std::optional<double> launch_delay_ms;

  static auto members(auto& self) {
    return std::tie(self.source, self.scope, self.rank, self.number, self.name, self.is_cpu,
                    self.is_warmup, self.parts, self.arithmetic, self.launch_delay_ms);
  }
};

/// For each device and step; without steps, for each device from its first work to its last.
std::vector<StepFigures> measure(const timeline::Recording& recording,
                                 const timeline::Steps& steps);

}  // namespace perfhost::steps
