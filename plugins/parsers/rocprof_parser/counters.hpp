// The hardware counters of one dispatch, and the work that follows from them.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "common/libraries/gpu/records.hpp"

namespace perfhost::rocprof {

inline constexpr std::string_view library = "rocprof";

/// Without the `.kd` of a kernel's descriptor, however it is written.
std::string_view plain_name(std::string_view kernel);

class Counters {
 public:
  static bool is_needed(std::string_view counter);

  /// Values of one name add up, as those of a counter's hardware instances do.
  void add(std::string_view counter, double value);
  bool empty() const { return values_.empty(); }

  /// A kernel that multiplies matrices has no flops unless those of the matrix cores were counted.
  gpu::Counted counted(std::string_view kernel) const;

 private:
  std::optional<double> find(const std::string& counter) const;
  std::optional<double> bytes_read() const;
  std::optional<double> bytes_written() const;

  std::map<std::string, double, std::less<>> values_;
};

}  // namespace perfhost::rocprof
