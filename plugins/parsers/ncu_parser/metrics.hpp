// The metrics of one launch, and the time and the work that follow from them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "common/libraries/gpu/records.hpp"

namespace perfhost::ncu {

/// Of the thousands that a report may have.
bool is_needed(std::string_view metric);

/// In seconds, bytes or plain counts. Nothing for `n/a`; throws Malformed for an unknown unit.
std::optional<double> value_of(std::string_view metric, std::string_view unit,
                               std::string_view text);

class Metrics {
 public:
  /// Others than the needed are ignored.
  void add(std::string_view metric, std::string_view unit, std::string_view text);

  std::optional<double> seconds() const;
  /// The report has no duration, only the time in which the GPU was active.
  bool has_only_active_time() const;
  const gpu::Device& device() const { return device_; }

  /// Without flops if the tensor cores ran and none of their counters was recorded.
  gpu::Counted counted(std::string_view kernel) const;
  bool lacks_tensor_counts(std::string_view kernel) const;

 private:
  std::optional<double> find(const std::string& metric) const;
  /// A counter's `.sum`, or else that from its rate.
  std::optional<double> total(const std::string& counter) const;
  std::optional<double> dram_bytes() const;
  std::map<std::string_view, double> tensor_flops() const;

  std::map<std::string, double, std::less<>> values_;
  gpu::Device device_;
};

}  // namespace perfhost::ncu
