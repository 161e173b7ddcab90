#include <algorithm>
#include <perfhost/transform.hpp>

#include "common/timeline/recording_steps.hpp"
#include "common/timeline/replay.hpp"

namespace perfhost::step_timeline {

using timeline::Event;
using timeline::Interval;
using timeline::Recording;

class StepTimeline {
 public:
  static constexpr About about{"step_timeline",
                               "Gives all that happens in one typical step, for drawing", R"(
Of the first recording that has work, it takes the step of median length, warm-up aside. It gives a
record for the step itself, for the work on each stream, for the spans of the host's threads, for each
idle gap of over 0.1% of the step, and, if the recording can be replayed, for the critical path.

It reads spans of any format. If no input has any, it gives nothing.)"};

  struct Options {
    std::optional<std::string> step;
    std::optional<std::int64_t> iterations;
    std::int64_t limit = 12000;

    void declare(auto& option) {
      option("step", step, model::step_help);
      option("iterations", iterations, "runs of the model in the log, in place of its marks");
      option("limit", limit,
             "most records to give; the shortest spans are left out, the host's first");
    }
  };

  struct Out {
    std::string_view part, lane;
    std::int64_t depth = 0;
    double start_ms = 0, time_ms = 0;
    std::string_view op, name, shape, impl;
    std::optional<std::int64_t> step, left_out, rank;
    std::string_view source, scope;

    void declare(auto& column) {
      column("part", part, "step, path, idle, device or host");
      column("lane", lane, "the stream or thread");
      column("depth", depth, "how many of the host's spans lie around it");
      column("start_ms", start_ms, "from the start of the step; the host may begin before that");
      column("time_ms", time_ms, "its length, within the step");
      column("op", op);
      column("name", name);
      column("shape", shape);
      column("impl", impl);
      column("step", step, "on the record of the step: its number");
      column("left_out", left_out, "on the same: how many spans are past the limit");
      column("rank", rank);
      column("source", source);
      column("scope", scope);
    }
  };

  StepTimeline(const Options& options, Binder& binder)
      : options_(options),
        stage_(binder.stage()),
        reader_(binder, [this](const Recording& recording) { add(recording); }) {
    if (options.iterations.value_or(1) < 1)
      throw OptionError("iterations", "iterations must be 1 or more");
    if (options.limit < 1) throw OptionError("limit", "limit must be 1 or more");
    if (options.step) pattern_.emplace(*options.step);
    binder.add<Out>();
  }

  void consume(const Batch& batch) {
    if (!result_) reader_.consume(batch);
  }

  void finish() {
    if (!result_) reader_.finish();
    if (result_) stage_.emit(*result_);
  }

 private:
  /// The records of one step.
  class Drawing {
   public:
    Drawing(const Recording& recording, const timeline::Step& step)
        : recording_(recording),
          step_(step.interval),
          window_{std::min(step.mark.start_ns, step.interval.start_ns), step.interval.end_ns} {
      add("step", {}, step_).name = step.name;
    }

    void add_path(const timeline::Replay& replay) {
      for (const timeline::PathEdge& edge : replay.critical_path()) {
        if (timeline::clipped(edge.recorded, step_).length_ns() <= 0) continue;
        Out& out = add("path", {}, timeline::clipped(edge.recorded, step_));
        if (edge.kind == timeline::Dependency::work) {
          describe(out, recording_.work[edge.subject]);
        } else {
          out.name = edge.kind == timeline::Dependency::host     ? "host"
                     : edge.kind == timeline::Dependency::loader ? "data loader"
                                                                 : "waiting";
        }
      }
    }

    void add_device(const timeline::Device& device) {
      const std::string_view lane =
          recording_.devices.size() > 1 ? device.scope : std::string_view();
      std::int64_t busy_until_ns = step_.start_ns;
      const auto add_gap_before = [&](std::int64_t end_ns) {
        const Interval gap{busy_until_ns, std::min(end_ns, step_.end_ns)};
        if (gap.length_ns() > step_.length_ns() / 1000) add("idle", lane, gap).name = "idle";
      };
      for (const Id index : device.work) {
        const Event& work = recording_.work[index];
        if (!is_within_window(work)) continue;
        add_gap_before(work.interval.start_ns);
        busy_until_ns = std::max(busy_until_ns, work.interval.end_ns);
        if (!recording_.is_cpu)
          describe(add("device", recording_.tracks[work.track], work.interval), work);
      }
      add_gap_before(step_.end_ns);
    }

    void add_host() {
      constexpr std::int64_t max_depth = 64;  // a table's spans may form a cycle
      for (const Event& event : recording_.host) {
        if (!is_within_window(event)) continue;
        Out& out = add("host", recording_.tracks[event.track], event.interval);
        describe(out, event);
        for (const Event* outer = &event;
             (outer = recording_.launch_of(*outer)) != nullptr && out.depth < max_depth;)
          ++out.depth;
      }
    }

    Batch finish(std::int64_t number, std::size_t limit) && {
      // The step comes first, and then what matters most.
      std::ranges::stable_sort(
          records_.begin() + 1, records_.end(), std::greater(),
          [](const Out& out) { return out.time_ms * (out.part == "host" ? 0.1 : 1); });
      Out& step = records_.front();
      step.step = number;
      step.left_out = static_cast<std::int64_t>(records_.size() - std::min(records_.size(), limit));
      step.rank = recording_.rank;
      step.source = recording_.source;
      records_.resize(std::min(records_.size(), limit));
      std::ranges::stable_sort(records_.begin() + 1, records_.end(), {}, &Out::start_ms);
      Writer<Out> writer;
      for (const Out& out : records_) writer.add(out);
      return writer.finish();
    }

   private:
    bool is_within_window(const Event& event) const {
      return timeline::clipped(event.interval, window_).length_ns() > 0;
    }

    Out& add(std::string_view part, std::string_view lane, Interval interval) {
      interval = timeline::clipped(interval, window_);
      return records_.emplace_back(
          Out{.part = part,
              .lane = lane,
              .start_ms = timeline::to_ms(interval.start_ns - step_.start_ns),
              .time_ms = timeline::to_ms(interval.length_ns()),
              .scope = recording_.devices.front().scope});
    }

    void describe(Out& out, const Event& event) const {
      const timeline::SpanFacts& facts = recording_.facts_of(event);
      out.op = facts.op;
      out.name = facts.name;
      out.shape = facts.shape;
      out.impl = facts.impl;
    }

    const Recording& recording_;
    Interval step_;
    Interval window_;  // also holds what the host does for the step before it begins
    std::vector<Out> records_;
  };

  static std::size_t typical_step(const timeline::Steps& steps) {
    std::vector<std::pair<std::int64_t, std::size_t>> by_length;
    for (std::size_t step = first_steady_step(steps); step < steps.all().size(); ++step)
      by_length.emplace_back(steps.all()[step].interval.length_ns(), step);
    std::ranges::sort(by_length);
    return by_length[(by_length.size() - 1) / 2].second;
  }

  void add(const Recording& recording) {
    if (result_ || recording.work.empty()) return;
    const timeline::Steps steps = steps_or_whole(recording, pattern_, options_.iterations);
    if (steps.empty()) return;
    const std::size_t index = typical_step(steps);
    const timeline::Step& step = steps.all()[index];
    Drawing drawing(recording, step);
    try {
      drawing.add_path(timeline::Replay(recording, steps));
    } catch (const timeline::Unreplayable&) {  // NOLINT(bugprone-empty-catch)
      // The rest can still be drawn.
    }
    for (const timeline::Device& device : recording.devices) drawing.add_device(device);
    drawing.add_host();
    result_ = std::move(drawing).finish(number_of(step).value_or(index + 1), options_.limit);
  }

  Options options_;
  Stage& stage_;
  std::optional<timeline::StepPattern> pattern_;
  timeline::RecordingReader reader_;
  std::optional<Batch> result_;
};

}  // namespace perfhost::step_timeline

PERFHOST_TRANSFORM(perfhost::step_timeline::StepTimeline)
