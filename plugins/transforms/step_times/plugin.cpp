#include <algorithm>
#include <perfhost/transform.hpp>

#include "common/timeline/breakdown.hpp"
#include "common/timeline/recording_steps.hpp"
#include "common/timeline/step_parts.hpp"
#include "least_idle.hpp"

namespace perfhost::step_times {

using timeline::StepPart;

class StepTimes {
 public:
  static constexpr About about{"step_times",
                               "Gives the length and the parts of each step, for comparisons", R"(
For each device and step there are five records with the `event` step, whose `name` is step, compute,
communication, copy or idle. Of a CPU's idle time there are only two, for the odd and for the even steps: the sum
of each gap's minimum.

Join them to the records of `steady_state` in front of `compare`, `trend` or
`snapshot_sink`, as parts/measure.toml does. It finds steps as `steps` does, but a log that has none, or no
clock, gives no record and no error.)"};

  struct Options {
    std::optional<std::string> step;
    std::optional<std::int64_t> iterations;
    std::int64_t warmup = 0;

    void declare(auto& option) {
      option("step", step, model::step_help);
      option("iterations", iterations, "runs of the model in the log, in place of its marks");
      option("warmup", warmup, "steps to leave out first; of three or more, the first always is");
    }
  };

  struct Out {
    std::string_view source, scope, event, name;
    std::int64_t iterations = 0;
    double time_ms = 0;

    void declare(auto& column) {
      column("source", source);
      column("scope", scope);
      column("event", event);
      column("name", name);
      column("iterations", iterations);
      column("time_ms", time_ms);
    }
  };

  StepTimes(const Options& options, Binder& binder)
      : options_(options),
        stage_(binder.stage()),
        reader_(binder, [this](const timeline::Recording& recording) { measure(recording); }) {
    if (options.iterations.value_or(1) < 1)
      throw OptionError("iterations", "iterations must be 1 or more");
    if (options.warmup < 0) throw OptionError("warmup", "warmup must be 0 or more");
    if (options.step) pattern_.emplace(*options.step);
    binder.add<Out>();
  }

  void consume(const Batch& batch) {
    try {
      if (!is_scattered_) reader_.consume(batch);
    } catch (const timeline::ScatteredSource& fault) {
      is_scattered_ = true;
      stage_.warn(std::string("no step is measured, because ") + fault.what());
    }
  }

  void finish() {
    if (is_scattered_) return;
    reader_.finish();
    stage_.emit(writer_.finish());
  }

 private:
  /// Without marks, the first step lacks the idle time before its first call.
  std::vector<timeline::Step> steady_steps(const timeline::Recording& recording) const {
    timeline::Steps steps =
        options_.iterations ? timeline::Steps() : marked_steps(recording, pattern_);
    const std::size_t first = steps.empty() ? 1 : first_steady_step(steps);
    if (steps.empty() && !options_.iterations) steps = stated_steps(recording);
    if (steps.empty() && options_.iterations <= std::ssize(recording.work))
      steps = searched_steps(recording, options_.iterations);
    const std::size_t dropped =
        std::min(std::max<std::size_t>(first, options_.warmup), steps.all().size());
    return {steps.all().begin() + static_cast<std::ptrdiff_t>(dropped), steps.all().end()};
  }

  void measure(const timeline::Recording& recording) {
    if (recording.work.empty() || clocks_disagree(recording)) return;
    const std::vector<timeline::Step> steps = steady_steps(recording);
    if (steps.empty()) return;
    const timeline::HostActivity host(recording);
    for (const timeline::Device& device : recording.devices) {
      const timeline::DeviceTimeline time(recording, device, host);
      const auto add = [&](StepPart part, std::int64_t ns) {
        writer_.add({recording.source, device.scope, timeline::step_event, name_of(part),
                     std::ssize(steps), timeline::to_ms(ns)});
      };
      const bool takes_least_idle = recording.is_cpu && steps.size() >= 4;
      std::array<std::vector<timeline::Interval>, 2> halves;
      for (std::size_t i = 0; i < steps.size(); ++i) {
        const timeline::Breakdown parts = time.within(steps[i].interval);
        add(StepPart::step, parts.length_ns());
        add(StepPart::compute, parts.compute_ns);
        add(StepPart::communication, parts.exposed_comm_ns);
        add(StepPart::copy, parts.exposed_copy_ns);
        takes_least_idle ? halves[i % 2].push_back(steps[i].interval)
                         : add(StepPart::idle, parts.idle_ns);
      }
      for (const auto& half : halves) {
        if (!half.empty()) add(StepPart::idle, least_idle_ns(recording, device, half));
      }
    }
  }

  Options options_;
  Stage& stage_;
  std::optional<timeline::StepPattern> pattern_;
  timeline::RecordingReader reader_;
  Writer<Out> writer_;
  bool is_scattered_ = false;
};

}  // namespace perfhost::step_times

PERFHOST_TRANSFORM(perfhost::step_times::StepTimes)
