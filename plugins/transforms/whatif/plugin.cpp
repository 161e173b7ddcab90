#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <perfhost/transform.hpp>

#include "common/base/text.hpp"
#include "common/present/readable.hpp"
#include "common/timeline/replay_reader.hpp"
#include "scenario.hpp"

namespace perfhost::whatif {

using timeline::Change;

/// With shapes or stacks, PyTorch's profiler about doubles the host's time for small operators.
constexpr double unprofiled_host_factor = 0.5;

class WhatIf {
 public:
  static constexpr About about{"whatif", "Predicts the step's time after a change", R"(
Replays the steps of each recording with the change that `faster`, `without` and `as_dtype` make
together. With none of them it tries the usual changes, and ranks them by their gain. A recording that
the replay would get wrong is refused with the reason; docs/whatif.md has the method and its limits.

It reads spans of any format, so give the parser `spans = true`. It holds one input at a time.)"};

  struct Options : timeline::ReplayOptions {
    std::vector<std::string> faster, without;
    std::optional<std::string> as_dtype;
    std::optional<double> unprofiled_ms;

    void declare(auto& option) {
      option("faster", faster,
             "CATEGORY=FACTOR for each; also `all` for every kernel that computes, and `host`");
      option("without", without, "what takes no time")
          .choices({"communication", "data_loader", "host"});
      option("as_dtype", as_dtype,
             "the name of a change that multiplies each kernel's time by its column `time_factor`");
      option("unprofiled_ms", unprofiled_ms,
             "the step's time without the profiler, which replaces the range");
      ReplayOptions::declare(option);
    }
  };

  struct Out {
    std::string scenario;
    double step_ms = 0, predicted_ms = 0, predicted_low_ms = 0, predicted_high_ms = 0, gain_pct = 0;
    double unprofiled_gain_pct = 0, replayed_ms = 0;
    std::optional<std::int64_t> rank;
    std::string source, scope, answer;
    std::int64_t steps = 0;

    void declare(auto& column) {
      column("scenario", scenario, "the change");
      column("step_ms", step_ms, "the step as recorded", Fold::mean);
      column("predicted_ms", predicted_ms,
             "the step after the change, with the host as slow as recorded", Fold::mean);
      column("predicted_low_ms", predicted_low_ms,
             "the least that it may take without the profiler", Fold::mean);
      column("predicted_high_ms", predicted_high_ms, "the most", Fold::mean);
      column("gain_pct", gain_pct, "100 * (1 - predicted_ms / step_ms)");
      column("unprofiled_gain_pct", unprofiled_gain_pct,
             "the same with a host that is twice as fast, or that fits unprofiled_ms");
      column("replayed_ms", replayed_ms,
             "the step replayed unchanged, which shows the replay's own error", Fold::mean);
      column("rank", rank);
      column("source", source);
      column("scope", scope);
      column("answer", answer, "what the records come to, for the `lead` of table_sink");
      column("steps", steps, "how many steps were replayed");
    }
  };

  WhatIf(const Options& options, Binder& binder)
      : asked_(Scenario::parse(options.faster, options.without, options.as_dtype)),
        is_asked_(!asked_.changes_nothing()),
        is_optional_(options.optional),
        unprofiled_ms_(options.unprofiled_ms),
        stage_(binder.stage()),
        reader_(options, binder, [this](const timeline::Replayed& replayed) { add(replayed); }) {
    if (unprofiled_ms_ && !(*unprofiled_ms_ > 0))
      throw OptionError("unprofiled_ms",
                        "unprofiled_ms must be a step's time in milliseconds, above 0");
    binder.add<Out>();
  }

  void consume(const Batch& batch) { reader_.consume(batch); }

  void finish() {
    reader_.finish();
    Writer<Out> writer;
    for (Out& row : rows_) {
      if (recordings_ > 1)
        row.answer = "Each log is replayed by itself. A job gains only what its slowest rank does.";
      writer.add(row);
    }
    stage_.emit(writer.finish());
  }

 private:
  /// The speed of the host at which the unchanged step takes `unprofiled_ms`.
  double fitted_host_factor(const timeline::Replayed& replayed) const {
    const auto step_ms = [&](double factor) {
      return replayed.replay.predict_ms({.host_factor = factor});
    };
    constexpr double tolerance = 0.02;
    if (*unprofiled_ms_ > (1 + tolerance) * step_ms(1) ||
        *unprofiled_ms_ < (1 - tolerance) * step_ms(0)) {
      throw timeline::Unreplayable(
          fmt::format("the profiler's cost to the host cannot explain a step of {}: the recorded "
                      "one takes {}, and {} with no host time at all",
                      present::duration(*unprofiled_ms_), present::duration(step_ms(1)),
                      present::duration(step_ms(0))));
    }
    double low = 0;
    double high = 1;
    for (int halving = 0; halving < 14; ++halving)
      (step_ms((low + high) / 2) > *unprofiled_ms_ ? high : low) = (low + high) / 2;
    return high;
  }

  Out predict(const Scenario& scenario, const timeline::Replayed& replayed,
              double host_factor) const {
    const timeline::Replay& replay = replayed.replay;
    Change change = scenario.change_for(replayed.recording);
    const double predicted_ms = replay.predict_ms(change);
    change.host_factor *= host_factor;
    const double unprofiled_ms = replay.predict_ms(change);
    change.has_possible_waits = false;
    const auto gain_pct = [](double after_ms, double before_ms) {
      constexpr double rounding_ms = 1e-6;
      return before_ms > 0 && std::fabs(after_ms - before_ms) > rounding_ms
                 ? 100 * (1 - (after_ms / before_ms))
                 : 0;
    };
    return {scenario.name(),
            replay.step_ms(),
            predicted_ms,
            replay.predict_ms(change),
            unprofiled_ms_ ? unprofiled_ms : predicted_ms,
            gain_pct(predicted_ms, replay.step_ms()),
            gain_pct(unprofiled_ms, replay.predict_ms({.host_factor = host_factor})),
            replay.replayed_ms(),
            replayed.recording.rank,
            replayed.recording.source,
            replayed.recording.devices.front().scope,
            {},
            static_cast<std::int64_t>(replay.step_count())};
  }

  void add(const timeline::Replayed& replayed) {
    const timeline::Recording& recording = replayed.recording;
    asked_.check(recording);
    const double host_factor =
        unprofiled_ms_ ? fitted_host_factor(replayed) : unprofiled_host_factor;
    if (const auto idle = asked_.idle_parts(recording); !idle.empty())
      stage_.warn(
          fmt::format("{} has {}, so that changes nothing", recording.name(), join(idle, " and ")),
          "idle");
    const std::vector<Scenario> scenarios =
        is_asked_ ? std::vector{asked_} : usual_scenarios(recording);
    std::vector<Out> rows(scenarios.size());
    stage_.tasks().for_each(rows.size(), [&](std::size_t i) {
      rows[i] = predict(scenarios[i], replayed, host_factor);
    });
    const bool removes_communication =
        std::ranges::any_of(scenarios, &Scenario::without_communication);
    std::ranges::stable_sort(rows, {}, &Out::predicted_ms);
    if (removes_communication && !is_optional_)
      stage_.note(
          "a collective's time includes waiting for other ranks, so its gain is the most that this "
          "rank could have");
    if (asked_.as_dtype)
      stage_.note(
          "this is an estimate: each rated kernel keeps its efficiency, and conversions between "
          "types are not added");
    const std::string answer = answer_for(rows.front(), replayed);
    for (Out& row : rows) rows_.emplace_back(std::move(row)).answer = answer;
    ++recordings_;
  }

  std::string answer_for(const Out& best, const timeline::Replayed& replayed) const {
    using present::duration;
    const std::string outcome =
        is_asked_ ? fmt::format("With this change it would take {}.", duration(best.predicted_ms))
                  : fmt::format("Of these changes, '{}' gains most: it would take {}.",
                                best.scenario, duration(best.predicted_ms));
    return fmt::format(
        "A step takes {} ({}). {}\n{}", duration(best.step_ms), replayed.basis(), outcome,
        unprofiled_ms_
            ? fmt::format("The range is for a host as fast as in your step of {}.",
                          duration(*unprofiled_ms_))
            : "A profiler slows the host, so the range allows for one that is up to twice as fast. "
              "--unprofiled MS, the step's time without it, narrows that.");
  }

  Scenario asked_;
  bool is_asked_;
  bool is_optional_;
  std::optional<double> unprofiled_ms_;
  Stage& stage_;
  timeline::ReplayReader reader_;
  std::vector<Out> rows_;
  std::size_t recordings_ = 0;
};

}  // namespace perfhost::whatif

PERFHOST_TRANSFORM(perfhost::whatif::WhatIf)
