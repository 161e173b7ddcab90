#include "common/timeline/replay_reader.hpp"

#include <fmt/core.h>

#include "common/base/text.hpp"
#include "common/timeline/recording_steps.hpp"

namespace perfhost::timeline {

std::string Replayed::basis() const {
  const std::size_t count = steps.all().size();
  if (count == 1)
    return replay.backlog_ms() > 0 ? "one step, without its wait for work from before the recording"
                                   : "one step";
  if (is_by_minima) return fmt::format("each call at its fastest in {} steps", count);
  return fmt::format("the mean of {} steps{}", replay.step_count(),
                     replay.step_count() < count ? ", after the first" : "");
}

ReplayReader::ReplayReader(const ReplayOptions& options, const Binder& binder,
                           std::function<void(const Replayed&)> receive)
    : options_(options),
      stage_(binder.stage()),
      receive_(std::move(receive)),
      reader_(binder, [this](const Recording& recording) { add(recording); }) {
  if (options.iterations.value_or(1) < 1)
    throw OptionError("iterations", "iterations must be 1 or more");
  if (options.step && options.iterations && !options.optional)
    throw Error("step and iterations each say what a step is; give one of them");
  if (options.step) pattern_.emplace(*options.step);
}

void ReplayReader::add(const Recording& recording) {
  if (recording.work.empty()) return refusals_.push_back(explain_no_work(recording));
  const Steps steps = steps_or_whole(recording, pattern_, options_.iterations);
  const bool by_minima = recording.is_cpu && options_.time == "min";
  try {
    if (steps.empty()) throw Unreplayable("it has no call that starts work");
    const Replay replay(recording, steps, by_minima);
    if (steps.all().front().name.empty() && !options_.iterations && !options_.optional) {
      stage_.note(
          fmt::format(
              "{} marks no steps{}; --step PATTERN or --iterations N says what they are",
              recording.name(),
              steps.all().size() == 1 ? ", so all of it is one" : ", so they are its iterations"),
          "unmarked");
    }
    receive_({recording, steps, replay, by_minima});
    has_replayed_ = true;
  } catch (const Unreplayable& refusal) {
    refusals_.push_back(fmt::format("{} cannot be replayed: {}", recording.name(), refusal.what()));
  }
}

void ReplayReader::finish() {
  reader_.finish();
  if (options_.optional) return;
  constexpr std::size_t max_listed = 8;
  if (const std::size_t count = refusals_.size(); count > max_listed) {
    refusals_.resize(max_listed);
    refusals_.push_back(counted(count - max_listed, "more log") + " cannot be replayed either");
  }
  if (!has_replayed_)
    throw Error(refusals_.empty() ? "there is no execution to replay" : join(refusals_, "\n"));
  for (const std::string& refusal : refusals_) stage_.warn(refusal);
}

}  // namespace perfhost::timeline
