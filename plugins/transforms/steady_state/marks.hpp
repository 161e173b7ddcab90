// The iterations that a log states itself, as the columns of model/step.hpp or as spans.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <perfhost/model/step.hpp>
#include <vector>

#include "common/timeline/recording.hpp"
#include "common/timeline/steps.hpp"

namespace perfhost::steady {

using Mark = All<model::StepKernel, model::StepCall>;

/// Gives each record the Mark that a parser of traces would, from the spans among them.
class SpanMarker {
 public:
  SpanMarker(const Binder& binder, const std::optional<timeline::StepPattern>& pattern);
  SpanMarker(const SpanMarker&) = delete;
  SpanMarker& operator=(const SpanMarker&) = delete;

  void consume(const Batch& batch);
  /// One for each record.
  std::vector<Mark> finish();

 private:
  void mark(const timeline::Recording& recording);

  const std::optional<timeline::StepPattern>& pattern_;
  timeline::RecordingReader reader_;
  std::vector<Mark> marks_;
};

/// The marks of the calls of one source and scope.
class StatedSteps {
 public:
  /// For each call, in order.
  void add(const Mark& mark);
  bool exist() const { return exist_; }

  struct Numbering {
    std::vector<std::int32_t> of_calls;  ///< from 1, or as in timeline::Position
    std::int64_t count = 0;
  };

  /// The log's own numbers stay if they lie from 1 to `count`. Others are counted from 1.
  Numbering number(std::optional<std::int64_t> count);

  struct Times {
    std::int64_t steps = 0;
    double wall_ms = 0;
    std::optional<double> busy_ms;
  };

  /// After number(): the totals of the later steps, if the log gives their lengths.
  std::optional<Times> times_after(std::int64_t warmup) const;

 private:
  struct Step {
    std::int32_t number = 0;
    std::optional<double> wall_ms, busy_ms;
  };

  bool exist_ = false;
  std::map<std::int64_t, Step> steps_;
  std::vector<std::int64_t> of_calls_;  // a key of steps_, or one of two values that are none
};

}  // namespace perfhost::steady
