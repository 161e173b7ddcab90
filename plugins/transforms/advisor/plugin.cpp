#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <perfhost/transform.hpp>
#include <set>
#include <unordered_map>

#include "common/base/text.hpp"
#include "rejections.hpp"
#include "step_rule.hpp"
#include "timelines.hpp"

namespace perfhost::advisor {

class Advisor {
 public:
  static constexpr About about{
      "advisor", "Says what to fix first, with the time at stake and the evidence",
      R"(Gives one record per finding; docs/advice.md lists the rules. For each process, findings on how far
the log can be trusted come first, then the others by what they would take off a step, or else by the
time at stake. The ranks of one job have one finding for each rule.

It works best behind a parser with `events = ["exec", "create", "note"]`, `steady_state` with
`keep = "all"`, the shape extractors, `roofline` and `tensile_eff`. The rules on steps, and a device's
`step_gain_ms`, also need the trace's spans among its records, with the `event` "span". A rule that
lacks its columns stays silent.)"};

  struct Options : Timelines::Options {
    void declare(auto& option) {
      option("min_share_pct", min_share_pct,
             "leave out findings with less than this share of the time at stake");
      option("skip", skip, "rules not to apply");
      option("step", step, model::step_help);
      option("iterations", iterations,
             "runs of the model among the spans, in place of their marks");
    }
  };

  using Out = Entry;

  Advisor(const Options& options, Binder& binder)
      : options_(options),
        stage_(binder.stage()),
        profiler_(binder, 0, profile::Profiler::Samples::drop,
                  {"operation", "message", "location"}),
        reader_(lenient_reader<Details>(binder, 0)),
        calls_(lenient_reader<SharedWork::Call>(binder, 0)),
        advice_(lenient_reader<profile::Advice>(binder, 0)),
        time_column_(binder.read_if_present("time_ms")),
        event_column_(binder.read_if_present("event")),
        timelines_(options_, stage_, report_),
        spans_(
            binder, [this](const timeline::Recording& recording) { timelines_.add(recording); },
            span_event) {
    std::vector<std::string_view> names{straggler_rule};
    for (const StepRule& rule : step_rules) names.push_back(rule.name);
    for (const Rule& rule : rules) names.push_back(rule.name);
    for (const std::string& name : options.skip) {
      if (is_among(name, names) || has_added_rules()) continue;
      throw OptionError("skip", fmt::format("there is no rule {}; the rules are {}",
                                            in_quotes(name), join(names)));
    }
    binder.add<Out>();
  }

  void consume(const Batch& batch) {
    const Column& stored = batch.column(event_column_);
    const std::size_t spans = count_spans(stored);
    if (spans == 0) return add_calls(batch);
    if (spans == stored.size()) return spans_.consume(batch);
    const auto is_span = [events = batch[event_column_]](std::size_t row) {
      return events.value(row) == Value(span_event);
    };
    spans_.consume(batch.filter(is_span));
    add_calls(batch.filter(std::not_fn(is_span)));
  }

  void finish() {
    spans_.finish();
    profiler_.finish();
    for (const auto& [layer, work] : shared_work_) work.complete(details_[layer]);
    std::vector<Workload> runs = runs_of(profiler_, details_);
    for (Workload& workload : runs) {
      report_.add_part(workload.first().source, workload.first().scope, workload.first().rank,
                       true);
      if (workload.ms <= 0) continue;
      for (Step& step : workload.steps) step.rejection = rejections_.reason_for(*step.layer);
      advise(workload);
      note_waiting(workload);
    }
    if (report_.is_of_job()) timelines_.find_straggler();
    Writer<Out> writer;
    for (const Entry& entry : std::move(report_).in_order()) writer.add(entry);
    note_limits(runs, writer.rows() > 0);
    stage_.emit(writer.finish());
  }

 private:
  static constexpr std::string_view span_event = "span";
  static constexpr std::size_t max_listed = 200;
  static constexpr std::size_t max_kernel_ids = 2000;

  static std::size_t count_spans(const Column& events) {
    std::size_t count = 0;
    for (std::size_t row = 0; row < events.size(); ++row)
      count += events.value(row) == Value(span_event) ? 1 : 0;
    return count;
  }

  void add_calls(const Batch& batch) {
    if (batch.rows() == 0) return;
    const auto& numbers = profiler_.consume(batch);
    const auto& layers = profiler_.layers();
    for (std::size_t row = 0; details_.size() < layers.size(); ++row) {
      if (numbers[row] != std::ssize(details_)) continue;
      reader_.rows(batch).read(row, details_.emplace_back());
      has_notes_ = has_notes_ || layers[numbers[row]].event == "note";
      if (layers[numbers[row]].shared_by > 0) shared_work_.try_emplace(numbers[row]);
    }
    if (!shared_work_.empty()) add_shared_work(batch, numbers);
    if (has_added_rules() && time_column_ != no_column) note_advice(batch, numbers);
    if (!has_notes_) return;
    for (const std::int32_t number : numbers) rejections_.add(layers[number], details_[number]);
  }

  void add_shared_work(const Batch& batch, const std::vector<std::int32_t>& numbers) {
    const auto calls = calls_.rows(batch);
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      const auto shared = shared_work_.find(numbers[row]);
      if (shared == shared_work_.end()) continue;
      SharedWork::Call call;
      calls.read(row, call);
      shared->second.add(call);
    }
  }

  bool has_added_rules() const { return advice_.columns().front() != no_column; }

  void note_advice(const Batch& batch, const std::vector<std::int32_t>& numbers) {
    const auto rows = advice_.rows(batch);
    const Cells time = batch[time_column_];
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      const profile::Layer& layer = profiler_.layers()[numbers[row]];
      if (time.is_null(row) || (time.real(row) > layer.best_ms && !layer.has_minima)) continue;
      rows.read(row, details_[numbers[row]].advice = {});
    }
  }

  static std::string examined(const std::vector<Workload>& runs) {
    std::size_t layers = 0;
    double ms = 0;
    double rated_ms = 0;
    for (const Workload& workload : runs) {
      if (workload.feeds_device()) continue;
      layers += workload.steps.size();
      ms += workload.ms;
      for (const Step& step : workload.steps) rated_ms += step.ideal_ms > 0 ? step.ms : 0;
    }
    return fmt::format("{}, {} in all, {:.0f}% of it with a roof", counted(layers, "layer"),
                       present::in_ms(ms), ms > 0 ? 100 * rated_ms / ms : 0);
  }

  void note_limits(const std::vector<Workload>& runs, bool has_findings) const {
    if (runs.empty())
      return stage_.warn("no execution has a time, so there is nothing to advise on");
    if (!has_findings) stage_.note("no rule found anything to fix in " + examined(runs));
    if (std::ranges::any_of(runs, [](const Workload& workload) {
          return workload.first().phase.empty() && !workload.first().iterations;
        }))
      stage_.note("times are those of the whole log; for an iteration's, put steady_state first");
    if (std::ranges::none_of(details_,
                             [](const Details& details) { return details.ideal_ms.has_value(); }))
      stage_.note("no layer has a roof, for want of shapes or a device, so none was rated");
  }

  /// Of much waiting that the step does not lose, or that the log cannot place in time.
  void note_waiting(const Workload& workload) const {
    constexpr double notable_share = 0.1;
    static const std::map<std::string_view, std::string_view> rule_of{
        {"wait", "blocking_sync"},
        {"transfer", "host_transfer"},
        {"communication", "exposed_communication"}};
    std::map<std::string_view, double> ms_of;
    for (const Step& step : workload.steps) {
      if (!step.waits()) continue;
      const profile::Layer& layer = *step.layer;
      ms_of[layer.op == model::op::unattributed
                ? std::string_view(layer.category)
                : name_of(model::find_operation(layer.op)->category)] += step.mean_ms;
    }
    std::vector<std::string> parts;
    for (const auto& [category, ms] : ms_of) {
      if (ms > notable_share * workload.mean_ms &&
          !report_.has(rule_of.at(category), workload.first().source))
        parts.push_back(fmt::format("{} of {}", present::in_ms(ms), category));
    }
    if (parts.empty()) return;
    stage_.note(fmt::format("{}: no finding is about its {}; see `perfhost run steps`",
                            part_name(workload.first().source, workload.first().scope),
                            join(parts, " and ")),
                "waiting");
  }

  void advise(Workload& workload) {
    const auto apply_all = [&](bool caveats) {
      for (const Rule& rule : rules) {
        if (rule.is_caveat == caveats) apply(rule, rule.find(workload), workload);
      }
    };
    apply_all(true);
    for (const std::string_view name : added_rules(workload))
      apply({name, nullptr}, added_rule(name, workload), workload);
    apply_all(false);
  }

  void apply(const Rule& rule, MaybeFinding finding, Workload& workload) {
    if (!finding || is_among(rule.name, options_.skip) ||
        (!rule.is_caveat &&
         workload.percent_of_time(*finding->ms_at_stake) < options_.min_share_pct))
      return;
    if (rule.find == low_coverage && is_explained_by_backlog(*finding, workload)) return;
    for (const Claim& one : finding->claims)
      workload.steps[one.step - workload.steps.data()].is_claimed = true;
    const std::optional<double> gain_ms =
        rule.is_caveat ? std::nullopt : gain_of(*finding, workload);
    Entry entry = entry_of(rule, std::move(*finding), workload);
    entry.step_gain_ms = gain_ms;
    report_.add(std::move(entry));
  }

  /// A device that runs work from before the recording is not idle, although the trace is empty.
  bool is_explained_by_backlog(const Finding& unseen, const Workload& workload) const {
    const double backlog_ms = timelines_.backlog_ms(workload);
    if (backlog_ms < *unseen.ms_at_stake / 2) return false;
    stage_.note(fmt::format("{}: the step's first work starts {} late, as after work from before "
                            "the recording; no finding counts that time",
                            part_name(workload.first().source, workload.first().scope),
                            present::in_ms(backlog_ms)),
                "backlog");
    return true;
  }

  /// A CPU runs its calls one after another, so there a step gains all that they lose.
  std::optional<double> gain_of(const Finding& finding, const Workload& workload) const {
    if (split_scope(workload.first().scope).is_device)
      return timelines_.gain_ms(workload, finding.claims);
    const bool has_step = workload.steps.front().details->wall_ms &&
                          workload.first().engine != "gpu" && !workload.feeds_device();
    return has_step ? finding.ms_at_stake : std::nullopt;
  }

  static Entry entry_of(const Rule& rule, Finding finding, const Workload& workload) {
    Entry out{
        .rule = rule.name,
        .kind = rule.is_caveat ? Entry::Kind::caveat : Entry::Kind::layers,
        .ms_at_stake = finding.ms_at_stake,
        .evidence = std::move(finding.evidence),
        .advice = std::move(finding.advice),
        .source = workload.first().source,
        .scope = workload.first().scope,
        .rank = workload.first().rank,
        .line = finding.claims.empty() ? finding.line : finding.claims.front().step->layer->line};
    // Unseen time is no part of the logged time.
    if (out.ms_at_stake && rule.find != low_coverage) {
      out.share_pct = workload.percent_of_time(*out.ms_at_stake);
    }
    std::vector<std::string> positions;
    std::vector<std::string> shapes;
    std::set<std::int64_t> kernels;
    for (const Claim& one : finding.claims) {
      const profile::Layer& layer = *one.step->layer;
      for (const std::int64_t id : one.step->kernel_ids) {
        if (kernels.size() < max_kernel_ids) kernels.insert(id);
      }
      if (positions.size() < max_listed) positions.push_back(to_string(Value(layer.position)));
      if (shapes.size() < max_listed &&
          std::count(shapes.begin(), shapes.end(), layer.shape) == 0) {
        shapes.push_back(layer.shape);
      }
    }
    out.positions = join_nonempty(positions, " ");
    out.kernel_ids = fmt::format("{}", fmt::join(kernels, " "));
    out.shapes = join_nonempty(shapes, " ");
    return out;
  }

  Options options_;
  Stage& stage_;
  profile::Profiler profiler_;
  Reader<Details> reader_;
  std::deque<Details> details_;  // for each of the profiler's layers
  Reader<SharedWork::Call> calls_;
  std::unordered_map<std::size_t, SharedWork> shared_work_;  // by layer
  Rejections rejections_;
  bool has_notes_ = false;
  Reader<profile::Advice> advice_;
  std::size_t time_column_;
  std::size_t event_column_;
  Report report_;
  Timelines timelines_;
  timeline::RecordingReader spans_;
};

}  // namespace perfhost::advisor

PERFHOST_TRANSFORM(perfhost::advisor::Advisor)
