// What the two forms of a profile have in common: planes of lines of events with stats.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "common/timeline/intervals.hpp"

namespace perfhost::xla {

/// The only stats of events that are read. Others hold the paths of sources.
enum class Stat : std::uint8_t {
  hlo_op,
  hlo_module,
  hlo_category,
  program_id,
  run_id,
  step_num,
  correlation_id,
  producer,
  consumer,
  name,
  tf_op,
  shape,
  flops,
  bytes_accessed,
  memcpy_details,
  long_name,
};
inline constexpr std::array<std::string_view, 16> stat_names{
    "hlo_op", "hlo_module",     "hlo_category",   "program_id",
    "run_id", "step_num",       "correlation_id", "_p",
    "_c",     "name",           "tf_op",          "shape",
    "flops",  "bytes_accessed", "memcpy_details", "long_name"};

struct StatValue {
  std::string_view text = {};
  std::optional<std::int64_t> integer = {};  ///< a uint64 keeps its bits
  std::optional<double> real = {};
};

struct Event {
  std::string_view name;
  std::string_view display_name;
  timeline::Interval interval;
  std::array<StatValue, stat_names.size()> stats;

  const StatValue& operator[](Stat stat) const { return stats[static_cast<std::size_t>(stat)]; }
};

enum class Line : std::uint8_t {
  thread,  ///< of the host
  stream,  ///< of a GPU
  tpu_ops,
  tpu_modules,  ///< each event is one run of a program
  derived,      ///< repeats the time of another line, or is no work
};

/// What a line of a device's plane holds.
Line device_line(std::string_view name);

}  // namespace perfhost::xla
