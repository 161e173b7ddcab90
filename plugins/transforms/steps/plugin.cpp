#include <fmt/core.h>

#include <algorithm>
#include <perfhost/transform.hpp>

#include "answer.hpp"
#include "common/base/phase.hpp"
#include "common/base/text.hpp"
#include "common/timeline/recording_steps.hpp"
#include "measure.hpp"

namespace perfhost::steps {

using timeline::to_ms;

class StepsTransform {
 public:
  static constexpr About about{
      "steps", "Splits each step into compute, communication, copies and idle time",
      R"(Gives a record for each device and step, by rank. It reads spans of any format, so give the parser
`spans = true`; a record of one call with a `start_ms` serves as one too. For MFU, put the shape
extractors and `roofline` before it.

The steps are the log's own marks, else its column `iteration`, else what repeats in it. Where there
are none of these, the whole recording is one record. It holds one input at a time.)"};

  struct Options : PhaseOption {
    std::optional<std::string> step;
    std::optional<std::int64_t> iterations;
    bool whole = false;
    bool optional = false;

    void declare(auto& option) {
      option("step", step, model::step_help);
      option("iterations", iterations, "runs of the model in the log, in place of its marks");
      option("whole", whole, "give one record for each device, from its first work to its last");
      option("optional", optional,
             "as one part of a report: the answer leaves out the warm-up, and a log without steps "
             "gives nothing and no message");
      PhaseOption::declare(option);
    }
  };

  struct Out {
    std::optional<std::int64_t> rank, step;
    double step_ms = 0, compute_ms = 0, exposed_comm_ms = 0, exposed_copy_ms = 0, idle_ms = 0;
    double comm_ms = 0;
    std::optional<double> overlap_pct, idle_host_ms, idle_gap_ms, idle_other_ms;
    std::optional<double> flops, mfu_pct, no_flops_pct, launch_delay_ms;
    std::optional<double> idle_unknown_ms, idle_blocked_ms, idle_range_ms, idle_operator_ms;
    std::string_view idle_range, idle_operator, step_name, source, scope, answer, phase;

    void declare(auto& column) {
      column("rank", rank);
      column("step", step, "the number in the step's mark, or else its place from 1");
      column("step_ms", step_ms, "the step's length, which is the sum of the next four",
             Fold::mean);
      column("compute_ms", compute_ms, "time in which a kernel computes", Fold::mean);
      column("exposed_comm_ms", exposed_comm_ms,
             "time of communication with no computing beside it", Fold::mean);
      column("exposed_copy_ms", exposed_copy_ms, "time in which nothing but a copy runs",
             Fold::mean);
      column("idle_ms", idle_ms, "time in which nothing runs", Fold::mean);
      column("comm_ms", comm_ms, "time of communication, hidden or not", Fold::mean);
      column("overlap_pct", overlap_pct, "the share of that which computing hides");
      column("idle_host_ms", idle_host_ms,
             "idle time before work that the host had not launched yet", Fold::mean);
      column("idle_gap_ms", idle_gap_ms, "idle time in gaps of under 30 us before queued work",
             Fold::mean);
      column("idle_other_ms", idle_other_ms, "the rest of the idle time", Fold::mean);
      column("flops", flops, "operations of the work that the step launched");
      column("mfu_pct", mfu_pct, "their time at the device's peak, as a share of the step");
      column("no_flops_pct", no_flops_pct, "share of the computing whose flops are not counted");
      column("launch_delay_ms", launch_delay_ms,
             "median time from the end of a launch to its work");
      column("idle_unknown_ms", idle_unknown_ms,
             "of idle_other_ms, the part before work with no launch", Fold::mean);
      column("idle_blocked_ms", idle_blocked_ms,
             "of idle_host_ms, the part that the host waited for the device", Fold::mean);
      column("idle_range", idle_range,
             "the annotation or module that the host was in for most of the rest");
      column("idle_range_ms", idle_range_ms, "for how long");
      column("idle_operator", idle_operator, "the same for the outermost operator");
      column("idle_operator_ms", idle_operator_ms, "for how long");
      column("step_name", step_name, "the name of the step's mark");
      column("phase", phase, "`warmup` for the first of three steps or more, else `steady`");
      column("source", source);
      column("scope", scope);
      column("answer", answer, "what all the records come to, for the `lead` of table_sink");
    }
  };

  StepsTransform(const Options& options, Binder& binder)
      : options_(options),
        stage_(binder.stage()),
        reader_(binder, [this](const timeline::Recording& recording) { add(recording); }),
        phase_(Phase::bind<Out>(options, binder)) {
    if (options.iterations.value_or(1) < 1)
      throw OptionError("iterations", "iterations must be 1 or more");
    if (int{options.whole} + int{options.step.has_value()} + int{options.iterations.has_value()} >
            1 &&
        !options.optional)
      throw Error("whole, step and iterations each say what a step is; give one of them");
    if (options.step) pattern_.emplace(*options.step);
  }

  void consume(const Batch& batch) {
    if (!phase_.is_merge()) return reader_.consume(batch);
    phase_.for_each_state(batch, [&](StateReader& state) {
      load(state, steps_);
      load(state, faults_);
    });
  }

  void finish() {
    reader_.finish();
    if (phase_.is_partial()) {
      StateWriter state;
      save(state, std::tie(steps_, faults_));
      return Phase::emit(state, stage_);
    }
    if (steps_.empty() && options_.optional) return;
    if (steps_.empty())
      throw Error(faults_.empty() ? "there is no execution to measure" : faults_.front());
    for (const std::string& fault : faults_) stage_.warn(fault);
    std::ranges::stable_sort(steps_, {}, &StepFigures::rank);
    std::vector<StepFigures> steady = steps_;
    std::erase_if(steady,
                  [&](const StepFigures& step) { return options_.optional && step.is_warmup; });
    const std::string answer = answer_for(steady, steady.size() < steps_.size());
    Writer<Out> writer;
    for (const StepFigures& step : steps_) writer.add(record_of(step, answer));
    stage_.emit(writer.finish());
  }

 private:
  void add(const timeline::Recording& recording) {
    if (recording.work.empty() && options_.optional) return;
    if (recording.work.empty()) return faults_.push_back(explain_no_work(recording));
    if (recording.unplaced_count > 0) {
      stage_.warn(fmt::format("{}: left out {} with no place in time", recording.name(),
                              counted(recording.unplaced_count, "record")),
                  "unplaced");
    }
    if (clocks_disagree(recording)) {
      stage_.warn(
          fmt::format("{}: most kernels begin before their launch, so the device's clock is "
                      "not the host's; only --whole is sound, and not its causes of idle time",
                      recording.name()),
          "clocks");
    }
    timeline::Steps steps = steps_of(recording);
    const bool is_whole = steps.empty();
    // The other parts of a report take a log without steps from the start of its host.
    if (is_whole && options_.optional && !options_.whole) steps = steps_or_whole(recording, {}, {});
    for (StepFigures& step : measure(recording, steps)) {
      if (is_whole) step.number.reset();
      steps_.push_back(std::move(step));
    }
  }

  timeline::Steps steps_of(const timeline::Recording& recording) const {
    if (options_.whole) return {};
    if (options_.iterations) return searched_steps(recording, options_.iterations);
    timeline::Steps steps = marked_steps(recording, pattern_);
    if (steps.had_concurrent_marks()) {
      stage_.note(
          "several threads mark steps at once; the steps are those of one thread, and hold the "
          "work of all");
    }
    if (steps.empty()) steps = stated_steps(recording);
    if (!steps.empty()) return steps;
    steps = searched_steps(recording, std::nullopt);
    stage_.note(
        fmt::format("{} marks no steps{}; --step PATTERN or --iterations N says what they are",
                    recording.name(),
                    steps.empty() ? " and does not repeat, so it is one row"
                                  : ", so they are the repeats of its work"),
        "unmarked");
    return steps;
  }

  static Out record_of(const StepFigures& step, std::string_view answer) {
    const timeline::Breakdown& parts = step.parts;
    Out out{step.rank,
            step.number,
            to_ms(parts.length_ns()),
            to_ms(parts.compute_ns),
            to_ms(parts.exposed_comm_ns),
            to_ms(parts.exposed_copy_ns),
            to_ms(parts.idle_ns),
            to_ms(parts.comm_ns)};
    if (parts.comm_ns > 0) out.overlap_pct = 100 * (1 - (out.exposed_comm_ms / out.comm_ms));
    if (!step.is_cpu) {
      out.idle_host_ms = to_ms(parts.idle_host_ns);
      out.idle_gap_ms = to_ms(parts.idle_gap_ns);
      out.idle_other_ms = to_ms(parts.idle_other_ns);
      out.idle_unknown_ms = to_ms(parts.idle_unknown_ns);
      out.idle_blocked_ms = to_ms(parts.host.blocked_ns);
    }
    if (const auto [name, ns] = parts.host.ranges.largest(); ns > 0) {
      out.idle_range = name;
      out.idle_range_ms = to_ms(ns);
    }
    if (const auto [name, ns] = parts.host.operators.largest(); ns > 0) {
      out.idle_operator = name;
      out.idle_operator_ms = to_ms(ns);
    }
    if (step.arithmetic.flops > 0) out.flops = step.arithmetic.flops;
    out.mfu_pct = step.arithmetic.mfu_pct(out.step_ms);
    out.no_flops_pct = step.arithmetic.without_flops_pct();
    out.launch_delay_ms = step.launch_delay_ms;
    out.step_name = step.name;
    out.source = step.source;
    out.scope = step.scope;
    out.answer = answer;
    out.phase = step.is_warmup ? "warmup" : "steady";
    return out;
  }

  Options options_;
  Stage& stage_;
  std::optional<timeline::StepPattern> pattern_;
  timeline::RecordingReader reader_;
  Phase phase_;
  std::vector<StepFigures> steps_;
  std::vector<std::string> faults_;  // of the recordings that give no step
};

}  // namespace perfhost::steps

PERFHOST_TRANSFORM(perfhost::steps::StepsTransform)
