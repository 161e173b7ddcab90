#include "judgement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/base/scopes.hpp"
#include "settings.hpp"

namespace perfhost::compare {
namespace {

using comparison::as_one_call;
using comparison::measure;
using comparison::most_by_machine;
using timeline::StepPart;

bool is_decided(Verdict verdict) {
  return verdict == Verdict::slower || verdict == Verdict::faster;
}

class Judge {
 public:
  Judge(const PartPair& pair, const Rules& rules)
      : before_(*pair.before.part),
        after_(*pair.after.part),
        threshold_(rules.total_threshold),
        result_{&pair, {before_.all(), after_.all()}, basis_of(before_, after_)} {}

  Judgement judge() && {
    result_.threshold = threshold_;
    if (!find_cut()) {
      judge_kernels();
      judge_step();
      check_coverage();
      decide();
    }
    return std::move(result_);
  }

 private:
  bool find_cut() {
    const auto cut = [](const char* which, const Side& side, const Part& other) {
      if (!side.cut_runs.empty())
        return fmt::format("{} of the {} side stopped early", side.cut_runs, which);
      const std::string why = why_cut(*side.part, other);
      return why.empty() ? why : fmt::format("the {} run {}", which, why);
    };
    result_.reason = cut("second", result_.pair->after, before_);
    if (result_.reason.empty()) result_.reason = cut("first", result_.pair->before, after_);
    if (result_.reason.empty()) return false;
    result_.verdict = Verdict::incomplete;
    result_.totals_compare = false;
    result_.kernels = {as_one_call(measure(result_.layers.before, result_.basis.before_scale)),
                       as_one_call(measure(result_.layers.after, result_.basis.after_scale))};
    return true;
  }

  void judge_kernels() {
    Timing& kernels = result_.kernels;
    kernels.before = as_one_call(measure(result_.layers.before, result_.basis.before_scale));
    kernels.after = as_one_call(measure(result_.layers.after, result_.basis.after_scale));
    kernels.noise = noise_of_whole(kernels.before, kernels.after);
    if (!result_.basis.caveat.empty()) result_.warnings.push_back(result_.basis.caveat);

    const std::string settings = setting_changes(result_.layers);
    if (!settings.empty())
      result_.warnings.insert(result_.warnings.begin(), "the runs differ: " + settings);
    const double slowed =
        settings.empty() ? std::min(2 * kernels.before.unrest(), most_by_machine) : 0;
    result_.change = change_of(before_, after_, result_.basis, slowed);
    result_.surely_added = surely_added(result_.change, slowed);
    if (result_.change.is_even && (before_.runs == 1 || after_.runs == 1))
      suspect_machine(settings);
    kernels.noise.size = std::max(kernels.noise.size, by_machine_);
    kernels.verdict = comparison::judge(kernels.before, kernels.after, threshold_, kernels.noise);
  }

  /// An even change up to the slower run's own unrest counts as noise.
  void suspect_machine(const std::string& settings) {
    const double ratio = result_.change.speed_ratio();
    const Measure& slower = ratio > 1 ? result_.kernels.after : result_.kernels.before;
    if (settings.empty()) by_machine_ = std::min(slower.unrest(), most_by_machine);
    if (ratio <= 1 + threshold_) return;
    result_.machine = fmt::format(
        "the layers in common are evenly slower, by {:.0f}%, which is possibly the machine's "
        "doing{}; "
        "to settle it, record each side three times in turn and give --repeats",
        100 * (ratio - 1), settings.empty() ? "" : " or that of the changed settings");
  }

  void judge_step() {
    const comparison::Basis& basis = result_.basis;
    const auto first = measure_step(before_, result_.kernels.before, basis.before_scale);
    const auto second = measure_step(after_, result_.kernels.after, basis.after_scale);
    if (!first || !second) return;
    const bool is_device = split_scope(after_.first().scope).is_device;
    StepTiming& step = result_.step.emplace(StepTiming{{*first, *second}});
    step.noise =
        noise_of_layer(*first, *second, is_device ? comparison::Noise() : result_.kernels.noise);
    if (!is_device) step.noise.size = std::max(step.noise.size, by_machine_);
    step.verdict = comparison::judge(*first, *second, threshold_, step.noise);

    const auto delta_of = [&](StepPart part) {
      const auto best_ms = [&](const Part& run) {
        const comparison::Layer* const layer = run.step_part(part);
        return layer != nullptr ? layer->best_ms : 0;
      };
      return (best_ms(after_) * basis.after_scale) - (best_ms(before_) * basis.before_scale);
    };
    step.communication_delta_ms = delta_of(StepPart::communication);
    step.copy_delta_ms = delta_of(StepPart::copy);
    step.idle_delta_ms = delta_of(StepPart::idle);
    step.compute_delta_ms = is_device ? delta_of(StepPart::compute)
                                      : step.delta_ms() - step.idle_delta_ms -
                                            step.communication_delta_ms - step.copy_delta_ms;
  }

  /// Work that leaves a library's log, or enters it, changes its total and nothing else.
  void check_coverage() {
    const ScopeParts scope = split_scope(after_.first().scope);
    if (!before_.coverage_pct || !after_.coverage_pct || scope.is_device || scope.is_host) return;
    const auto [less, more] = std::minmax(*before_.coverage_pct, *after_.coverage_pct);
    const comparison::Change& change = result_.change;
    if (more < 1.25 * less || more < less + 10 || change.added_calls + change.removed_calls == 0)
      return;
    result_.totals_compare = false;
    result_.reason = fmt::format(
        "the logs cover {:.0f}% and {:.0f}% of their runs, so the kernels' totals decide nothing",
        *before_.coverage_pct, *after_.coverage_pct);
    result_.warnings.push_back(result_.reason);
  }

  void conclude(Verdict verdict, Ground ground) {
    result_.verdict = verdict;
    result_.ground = ground;
  }

  void decide() {
    const std::optional<StepTiming>& step = result_.step;
    if (result_.basis.is_doubtful) {
      result_.totals_compare = false;
      result_.reason = "the runs disagree on what an iteration is; give --iterations N";
      return conclude(Verdict::inconclusive, Ground::none);
    }
    if (clocks_differ(result_.layers)) {
      result_.totals_compare = false;
      result_.reason = "may be measured differently";
      result_.warnings.emplace_back(
          "the GPU times may be measured differently: to 3.12 oneDNN includes the host's wait for "
          "the queue, and from 3.13 it gives device time; record both with one version");
      return conclude(Verdict::inconclusive, Ground::none);
    }
    if (step && (is_decided(step->verdict) || !result_.totals_compare))
      return conclude(step->verdict, Ground::step);
    if (!result_.totals_compare) return conclude(Verdict::inconclusive, Ground::none);
    const Verdict of_kernels = result_.kernels.verdict;
    if (of_kernels == Verdict::slower) return conclude(of_kernels, Ground::kernels);
    if (result_.surely_added > threshold_) {
      result_.reason =
          fmt::format("{:.1f}% more work, which no noise explains", 100 * result_.surely_added);
      return conclude(Verdict::slower, Ground::added_work);
    }
    if (step && step->verdict == Verdict::inconclusive && step->change_pct() > 100 * threshold_)
      return conclude(Verdict::inconclusive, Ground::step);
    conclude(of_kernels, Ground::kernels);
  }

  const Part& before_;
  const Part& after_;
  double threshold_;
  double by_machine_ = 0;
  Judgement result_;
};

Judgement judge_alone(const PartPair& pair, const Rules& rules) {
  Judgement alone{&pair};
  const bool is_new = pair.before.part == nullptr;
  const comparison::Layers all = pair.either().part->all();
  (is_new ? alone.layers.after : alone.layers.before) = all;
  (is_new ? alone.kernels.after : alone.kernels.before) = as_one_call(measure(all));
  alone.basis.matches = match_layers(alone.layers);
  alone.verdict = is_new                ? Verdict::added
                  : rules.allow_missing ? Verdict::removed
                                        : Verdict::incomplete;
  alone.reason = "it has no counterpart in the other run";
  if (alone.verdict == Verdict::incomplete)
    alone.reason += "; --allow-missing accepts that, and --repeats pools a side's files";
  return alone;
}

/// The time of a host that feeds devices is mostly waiting, and matters only as far as a step does.
void follow_devices(Judgement& host, const std::vector<Judgement>& all) {
  const ScopeParts scope = split_scope(host.layers.either().scope);
  if (!scope.is_host || !host.pair->is_pair() || host.verdict == Verdict::incomplete) return;
  const Judgement* worst = nullptr;
  for (const Judgement& other : all) {
    if (!other.step || other.pair->after.source != host.pair->after.source) continue;
    const ScopeParts device = split_scope(other.layers.either().scope);
    if (device.is_device && device.process == scope.process &&
        (worst == nullptr || other.step->verdict > worst->step->verdict))
      worst = &other;
  }
  if (worst == nullptr) return;
  host.step = worst->step;
  host.verdict = worst->step->verdict;
  host.ground = Ground::step;
  host.reason.clear();
  host.machine.clear();
}

}  // namespace

std::optional<double> Timing::change_pct() const {
  if (!(before.best_ms > 0) || !(after.calls > 0)) return std::nullopt;
  return 100 * (((after.best_ms / after.calls) / (before.best_ms / before.calls)) - 1);
}

std::optional<double> Timing::noise_pct() const {
  if (before.sampled_ms + after.sampled_ms <= 0) return std::nullopt;
  return noise.as_pct(before.best_ms / before.calls, after.best_ms / after.calls);
}

std::pair<StepPart, double> StepTiming::moved_most() const {
  const std::array parts{std::pair(StepPart::compute, compute_delta_ms),
                         std::pair(StepPart::communication, communication_delta_ms),
                         std::pair(StepPart::copy, copy_delta_ms),
                         std::pair(StepPart::idle, idle_delta_ms)};
  return std::ranges::max(
      parts, {}, [&](const auto& part) { return delta_ms() < 0 ? -part.second : part.second; });
}

std::vector<Judgement> judge_all(const std::vector<PartPair>& pairs, const Rules& rules) {
  std::vector<Judgement> all;
  all.reserve(pairs.size());
  for (const PartPair& pair : pairs)
    all.push_back(pair.is_pair() ? Judge(pair, rules).judge() : judge_alone(pair, rules));
  for (Judgement& each : all) follow_devices(each, all);
  return all;
}

}  // namespace perfhost::compare
