#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <perfhost/transform.hpp>
#include <range/v3/view/transform.hpp>

#include "common/base/text.hpp"
#include "rejections.hpp"
#include "rule.hpp"

namespace perfhost::advisor {

class Advisor {
 public:
  static constexpr About about{
      "advisor", "Says what to fix first, with the time at stake and the evidence",
      R"(Gives one record per finding. Within each source and scope, findings on how far the log can
be trusted (`low_coverage`, `opaque_delegate`, `noisy_machine`) come first, then the others, largest
first: `cache_thrash`, `dynamic_shapes`, `weight_reorders`, `layout_round_trips`, `reorder_heavy`,
`isa_capped`, `slow_fallback`, `tile_quantization`, `outlier_kernel` and `far_from_roof`. A layer
belongs to one finding at most, so the times add up.

It works best behind a parser with `events = ["exec", "create", "note"]`, `steady_state` with
`keep = "all"`, the shape extractors, `roofline` and `tensile_eff`. A rule that lacks its columns
stays silent.)"};

  struct Options {
    double min_share_pct = 2;
    std::vector<std::string> skip;

    void declare(auto& option) {
      option("min_share_pct", min_share_pct,
             "leave out findings with less than this share of the time at stake");
      option("skip", skip, "rules not to apply");
    }
  };

  struct Out {
    std::string_view rule;
    std::optional<double> ms_at_stake, share_pct;
    std::string evidence, advice, source, scope;
    std::optional<std::int64_t> line;
    std::string positions, shapes;

    void declare(auto& column) {
      column("rule", rule, "the rule that found it");
      column("ms_at_stake", ms_at_stake,
             "time per iteration that a fix could save; for a caveat, the time unseen", Fold::sum);
      column("share_pct", share_pct, "that, as a share of the logged time of an iteration");
      column("evidence", evidence, "what the log shows, with layers and lines");
      column("advice", advice, "what to try");
      column("source", source);
      column("scope", scope);
      column("line", line, "the line of the layer with most at stake");
      column("positions", positions, "of the layers concerned, largest first, between spaces");
      column("shapes", shapes, "their distinct shapes, likewise");
    }
  };

  Advisor(const Options& options, Binder& binder)
      : options_(options),
        stage_(binder.stage()),
        profiler_(binder, 0, profile::Profiler::Samples::drop,
                  {"operation", "message", "location"}),
        reader_(lenient_reader<Details>(binder, 0)) {
    const auto names = rules | ranges::views::transform(&Rule::name);
    for (const std::string& name : options.skip) {
      if (is_among(name, names)) continue;
      throw OptionError("skip", fmt::format("there is no rule {}; the rules are {}",
                                            in_quotes(name), join_nonempty(names, ", ")));
    }
    binder.add<Out>();
  }

  void consume(const Batch& batch) {
    const auto& numbers = profiler_.consume(batch);
    const std::vector<profile::Layer>& layers = profiler_.layers();
    for (std::size_t row = 0; details_.size() < layers.size(); ++row) {
      if (numbers[row] != std::ssize(details_)) continue;
      reader_.rows(batch).read(row, details_.emplace_back());
      has_notes_ = has_notes_ || layers[numbers[row]].event == "note";
    }
    if (!has_notes_) return;
    for (const std::int32_t number : numbers) rejections_.add(layers[number], details_[number]);
  }

  void finish() {
    std::vector<Workload> runs = runs_of(profiler_, details_);
    Writer<Out> writer;
    for (Workload& workload : runs) {
      if (workload.ms <= 0) continue;
      for (Step& step : workload.steps) step.rejection = rejections_.reason_for(*step.layer);
      for (const Out& finding : advise(workload)) writer.add(finding);
      note_waiting(workload);
    }
    if (runs.empty()) {
      stage_.warn("no execution has a time, so there is nothing to advise on");
    } else if (writer.rows() == 0) {
      stage_.note("no rule found anything to fix");
    }
    if (std::any_of(runs.begin(), runs.end(), [](const Workload& workload) {
          return workload.first().phase.empty() && !workload.first().iterations;
        })) {
      stage_.note("times are those of the whole log; for an iteration's, put steady_state first");
    }
    const auto has_roof = [](const Details& details) { return details.ideal_ms.has_value(); };
    if (!runs.empty() && std::none_of(details_.begin(), details_.end(), has_roof)) {
      stage_.note("no layer has a roof, for want of shapes or a device, so none was rated");
    }
    stage_.emit(writer.finish());
  }

 private:
  static constexpr std::size_t max_listed = 200;

  void note_waiting(const Workload& workload) const {
    constexpr double notable_share = 0.1;
    std::map<std::string_view, double> ms_of;
    for (const Step& step : workload.steps) {
      if (step.waits())
        ms_of[name_of(model::find_operation(step.layer->op)->category)] += step.mean_ms;
    }
    std::vector<std::string> parts;
    for (const auto& [category, ms] : ms_of) {
      if (ms > notable_share * workload.mean_ms)
        parts.push_back(fmt::format("{} of {}", present::in_ms(ms), category));
    }
    if (parts.empty()) return;
    stage_.note(fmt::format(
        "{}: no rule rates its {}; `perfhost run steps` shows what a step loses",
        part_name(workload.first().source, workload.first().scope), join(parts, " and ")));
  }

  std::vector<Out> advise(Workload& workload) const {
    std::vector<Out> found;
    std::ptrdiff_t caveats = 0;
    for (const Rule& rule : rules) {
      if (std::count(options_.skip.begin(), options_.skip.end(), rule.name) > 0) continue;
      MaybeFinding finding = rule.find(workload);
      if (!finding) continue;
      if (rule.is_caveat) {
        ++caveats;
      } else if (workload.percent_of_time(*finding->ms_at_stake) < options_.min_share_pct) {
        continue;
      }
      for (const Claim& one : finding->claims)
        workload.steps[one.step - workload.steps.data()].is_claimed = true;
      found.push_back(record_of(rule, std::move(*finding), workload));
    }
    std::stable_sort(found.begin() + caveats, found.end(),
                     [](const Out& a, const Out& b) { return a.ms_at_stake > b.ms_at_stake; });
    return found;
  }

  static Out record_of(const Rule& rule, Finding finding, const Workload& workload) {
    Out out{
        .rule = rule.name,
        .ms_at_stake = finding.ms_at_stake,
        .evidence = std::move(finding.evidence),
        .advice = std::move(finding.advice),
        .source = workload.first().source,
        .scope = workload.first().scope,
        .line = finding.claims.empty() ? finding.line : finding.claims.front().step->layer->line};
    // Unseen time is no part of the logged time.
    if (out.ms_at_stake && rule.find != low_coverage) {
      out.share_pct = workload.percent_of_time(*out.ms_at_stake);
    }
    std::vector<std::string> positions;
    std::vector<std::string> shapes;
    for (const Claim& one : finding.claims) {
      const profile::Layer& layer = *one.step->layer;
      if (positions.size() < max_listed) positions.push_back(to_string(Value(layer.position)));
      if (shapes.size() < max_listed &&
          std::count(shapes.begin(), shapes.end(), layer.shape) == 0) {
        shapes.push_back(layer.shape);
      }
    }
    out.positions = join_nonempty(positions, " ");
    out.shapes = join_nonempty(shapes, " ");
    return out;
  }

  Options options_;
  Stage& stage_;
  profile::Profiler profiler_;
  Reader<Details> reader_;
  std::vector<Details> details_;  // for each of the profiler's layers
  Rejections rejections_;
  bool has_notes_ = false;
};

}  // namespace perfhost::advisor

PERFHOST_TRANSFORM(perfhost::advisor::Advisor)
