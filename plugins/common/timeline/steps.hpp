// The steps of a recording, from the marks that the host made. docs/steps.md has the definition.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <perfhost/model/step.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/interner.hpp"
#include "common/timeline/intervals.hpp"

namespace re2 {
class RE2;
}

namespace perfhost::timeline {

/// The option `step`, which names the annotations that are the steps.
class StepPattern {
 public:
  /// Throws OptionError if it is no regular expression.
  explicit StepPattern(const std::string& pattern);

  bool matches(std::string_view annotation) const;
  /// For a log none of whose `annotations` match: what they are instead.
  std::string explain_no_match(std::vector<std::string_view> annotations) const;

 private:
  std::shared_ptr<const re2::RE2> pattern_;
};

struct StepMark {
  Interval interval;
  Id track = 0;
  std::string_view name;
};

/// A kernel, copy or fill.
struct DeviceWork {
  Interval run;
  std::optional<std::int64_t> launch_ns;
  Id track = 0;
};

struct Step {
  Interval interval;  ///< starts where the step before it ends
  Interval mark;
  std::string_view name;
};

/// Which step something belongs to: its index, or one of these two.
using StepIndex = std::int32_t;
inline constexpr StepIndex before_steps = -1;
inline constexpr StepIndex after_steps = -2;

class Steps {
 public:
  Steps() = default;
  /// `marks` and `work` may be in any order. `call_starts_ns` are those of the host's operators,
  /// in order: marks at either end that hold no call and no launch are no steps.
  Steps(std::vector<StepMark> marks, std::span<const std::int64_t> call_starts_ns,
        std::span<const DeviceWork> work);

  const std::vector<Step>& all() const { return steps_; }
  bool empty() const { return steps_.empty(); }
  /// Whether several threads marked steps at once, so that only one thread's marks were used.
  bool had_concurrent_marks() const { return had_concurrent_marks_; }

  /// Of what the host began at that moment. What it does between two marks is the later step's.
  StepIndex of_host(std::int64_t moment_ns) const;
  /// By its place among the constructor's `work`.
  StepIndex of_work(std::size_t index) const { return of_work_[index]; }

  /// For a parser's records. Without steps, all is null.
  model::StepKernel kernel_columns(StepIndex index) const;
  model::StepCall call_columns(StepIndex index) const;

 private:
  void place_work(std::span<const DeviceWork> work);

  std::vector<Step> steps_;
  std::vector<StepIndex> of_work_;
  bool had_concurrent_marks_ = false;
  mutable std::size_t last_found_ = 0;  // by of_host(), whose moments mostly come in order
};

}  // namespace perfhost::timeline
