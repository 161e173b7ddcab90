// What the stages that replay a recording share: their options, and what they do about a refusal.
#pragma once

#include <functional>
#include <optional>
#include <perfhost/binder.hpp>
#include <string>
#include <vector>

#include "common/timeline/replay.hpp"

namespace perfhost::timeline {

struct ReplayOptions {
  std::optional<std::string> step;
  std::optional<std::int64_t> iterations;
  std::string time = "min";
  bool optional = false;

  void declare(auto& option) {
    option("step", step, model::step_help);
    option("iterations", iterations, "runs of the model in the log, in place of its marks");
    option("time", time, "on a CPU, take each call at its fastest among the steps, or as recorded")
        .choices({"min", "mean"});
    option("optional", optional,
           "as one part of a report: a log that cannot be replayed gives nothing and no message");
  }
};

struct Replayed {
  const Recording& recording;
  const Steps& steps;
  const Replay& replay;
  bool is_by_minima;

  /// "the mean of 5 steps, without the first"
  std::string basis() const;
};

class ReplayReader {
 public:
  ReplayReader(const ReplayOptions& options, const Binder& binder,
               std::function<void(const Replayed&)> receive);
  ReplayReader(const ReplayReader&) = delete;
  ReplayReader& operator=(const ReplayReader&) = delete;

  void consume(const Batch& batch) { reader_.consume(batch); }
  /// Warns of each recording that could not be replayed, or throws if none could.
  void finish();

 private:
  void add(const Recording& recording);

  ReplayOptions options_;
  std::optional<StepPattern> pattern_;
  Stage& stage_;
  std::function<void(const Replayed&)> receive_;
  RecordingReader reader_;
  std::vector<std::string> refusals_;
  bool has_replayed_ = false;
};

}  // namespace perfhost::timeline
