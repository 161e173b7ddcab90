// Rules on what a step waits for. They read a timeline, where the others read a list of layers.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "common/timeline/breakdown.hpp"
#include "common/timeline/replay.hpp"

namespace perfhost::advisor {

/// The steady steps of one device.
struct StepView {
  const timeline::Recording& recording;
  const timeline::Steps& steps;
  const timeline::Device& device;
  const timeline::DeviceTimeline& time;
  const timeline::Replay* replay;  ///< null if the recording cannot be replayed
  timeline::Interval window;
  std::size_t count;
  timeline::Breakdown parts;

  double per_step_ms(std::int64_t ns) const {
    return timeline::to_ms(ns) / static_cast<double>(count);
  }
  double step_ms() const {
    return replay != nullptr ? replay->step_ms() : per_step_ms(window.length_ns());
  }
  bool holds(const timeline::Event& event) const {
    return event.interval.start_ns >= window.start_ns && event.interval.start_ns < window.end_ns;
  }
  std::optional<double> gain_ms(const timeline::Change& change) const {
    return replay != nullptr ? std::optional(std::max(step_ms() - replay->predict_ms(change), 0.0))
                             : std::nullopt;
  }
};

struct StepFinding {
  double ms_at_stake;
  std::optional<double> gain_ms;
  std::string evidence;
  std::string advice;
};

// rules/steps.cpp
std::optional<StepFinding> data_loader(const StepView& view);
std::optional<StepFinding> host_bound(const StepView& view);
std::optional<StepFinding> blocking_sync(const StepView& view);
std::optional<StepFinding> exposed_communication(const StepView& view);
std::optional<StepFinding> host_transfer(const StepView& view);

struct StepRule {
  std::string_view name;
  std::optional<StepFinding> (*find)(const StepView&);
};

inline constexpr std::array step_rules{
    StepRule{"data_loader", data_loader},
    StepRule{"host_bound", host_bound},
    StepRule{"blocking_sync", blocking_sync},
    StepRule{"exposed_communication", exposed_communication},
    StepRule{"host_transfer", host_transfer},
};

/// It reads all ranks of a job, and so is not among the above.
inline constexpr std::string_view straggler_rule = "straggler";

}  // namespace perfhost::advisor
