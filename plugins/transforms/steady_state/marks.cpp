#include "marks.hpp"

#include <limits>
#include <utility>

#include "common/timeline/recording_steps.hpp"
#include "common/timeline/repeats.hpp"

namespace perfhost::steady {
namespace {

constexpr std::int64_t in_setup = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t astray = in_setup + 1;

}  // namespace

SpanMarker::SpanMarker(const Binder& binder, const std::optional<timeline::StepPattern>& pattern)
    : pattern_(pattern),
      reader_(binder, [this](const timeline::Recording& recording) { mark(recording); }) {}

void SpanMarker::consume(const Batch& batch) {
  marks_.resize(marks_.size() + batch.rows());
  reader_.consume(batch);
}

std::vector<Mark> SpanMarker::finish() {
  reader_.finish();
  return std::move(marks_);
}

void SpanMarker::mark(const timeline::Recording& recording) {
  const timeline::Steps steps = marked_steps(recording, pattern_);
  if (steps.empty()) return;
  const auto set = [&](const timeline::Event& event, timeline::StepIndex step) {
    marks_[event.record] = {steps.kernel_columns(step), steps.call_columns(step)};
  };
  for (const timeline::Event& event : recording.host)
    set(event, steps.of_host(event.interval.start_ns));
  for (std::size_t index = 0; index < recording.work.size(); ++index) {
    set(recording.work[index], steps.of_work(index));
  }
}

void StatedSteps::add(const Mark& mark) {
  exist_ = exist_ || mark.iteration || model::is_outside_steps(mark.phase);
  if (mark.iteration > astray) {
    steps_.try_emplace(*mark.iteration, Step{0, mark.step_ms, mark.step_busy_ms});
    return of_calls_.push_back(*mark.iteration);
  }
  const bool is_setup =
      mark.phase == model::phase::setup || (mark.phase != model::phase::stray && steps_.empty());
  of_calls_.push_back(is_setup ? in_setup : astray);
}

StatedSteps::Numbering StatedSteps::number(std::optional<std::int64_t> count) {
  const bool count_holds =
      count > 0 && count < std::numeric_limits<std::int32_t>::max() &&
      (steps_.empty() || (steps_.begin()->first >= 1 && steps_.rbegin()->first <= *count));
  for (std::int32_t ordinal = 0; auto& [stated, step] : steps_) {
    step.number = count_holds ? static_cast<std::int32_t>(stated) : ++ordinal;
  }
  Numbering numbering{.count = count_holds ? *count : std::ssize(steps_)};
  numbering.of_calls.reserve(of_calls_.size());
  for (const std::int64_t stated : std::exchange(of_calls_, {})) {
    const std::int32_t if_none =
        stated == in_setup ? timeline::Position::setup : timeline::Position::stray;
    numbering.of_calls.push_back(stated > astray ? steps_.at(stated).number : if_none);
  }
  return numbering;
}

std::optional<StatedSteps::Times> StatedSteps::times_after(std::int64_t warmup) const {
  Times times{.busy_ms = 0};
  for (const auto& [stated, step] : steps_) {
    if (step.number <= warmup) continue;
    if (!step.wall_ms) return std::nullopt;
    ++times.steps;
    times.wall_ms += *step.wall_ms;
    times.busy_ms = times.busy_ms && step.busy_ms ? std::optional(*times.busy_ms + *step.busy_ms)
                                                  : std::nullopt;
  }
  return times.wall_ms > 0 ? std::optional(times) : std::nullopt;
}

}  // namespace perfhost::steady
