// The steps that a log marks itself. A parser that knows them sets `iterations` on every record and
// fills these columns. Figures per iteration then follow the marks, and no stage searches for
// repeats. docs/steps.md defines where a step begins and ends.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace perfhost::model {

/// The values of `phase` for calls that belong to no step.
namespace phase {
inline constexpr std::string_view setup = "setup";  ///< before the first
inline constexpr std::string_view stray = "stray";  ///< later
}  // namespace phase

constexpr bool is_outside_steps(std::string_view name) {
  return name == phase::setup || name == phase::stray;
}

/// For a parser's Kernel struct to hold and declare.
struct StepKernel {
  std::string_view phase = {};  ///< empty within a step

  void declare(auto& column) { column("phase", phase); }
};

/// For a parser's Call struct to hold and declare.
struct StepCall {
  std::optional<std::int64_t> iteration = {};  ///< from 1
  std::optional<double> step_ms = {};
  /// Needed only where a record joins several kernels, and so is no interval.
  std::optional<double> step_busy_ms = {};

  void declare(auto& column) {
    column("iteration", iteration);
    column("step_ms", step_ms);
    column("step_busy_ms", step_busy_ms);
  }
};

inline constexpr const char* step_help =
    "a regular expression for the annotations that are the steps, in place of the log's own marks";

}  // namespace perfhost::model
