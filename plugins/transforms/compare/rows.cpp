#include "rows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/present/readable.hpp"
#include "settings.hpp"

namespace perfhost::compare {
namespace {

using comparison::Layer;
using comparison::Match;

Timing timing_of(const Judgement& whole, const Match& match) {
  return {comparison::measure(match.before, whole.basis.before_scale),
          comparison::measure(match.after, whole.basis.after_scale)};
}

/// All but the verdict. Unless `times_compare`, the two are only set side by side.
Row row_of(const Judgement& whole, const Match& match, const Timing& timing, bool times_compare) {
  const PartPair& pair = *whole.pair;
  Row row{.source = match.either().source,
          .scope = match.either().scope,
          .event = match.either().event,
          .before_source = pair.before.source,
          .after_source = pair.after.source};
  if (!match.before.empty()) {
    row.before_calls = timing.before.calls;
    row.before_ms = timing.before.best_ms / timing.before.calls;
    row.before_median_ms = timing.before.median_ms / timing.before.calls;
  }
  if (!match.after.empty()) {
    row.after_calls = timing.after.calls;
    row.after_ms = timing.after.best_ms / timing.after.calls;
    row.after_median_ms = timing.after.median_ms / timing.after.calls;
  }
  if (!times_compare) return row;
  row.delta_ms = timing.delta_ms();
  if (!match.is_pair()) return row;
  if (*row.before_ms > 0) row.ratio = *row.after_ms / *row.before_ms;
  row.change_pct = timing.change_pct();
  row.noise_pct = timing.noise_pct();
  return row;
}

Row judged_row(const Judgement& whole, const Match& match, Timing timing, const Rules& rules) {
  timing.noise = noise_of_layer(timing.before, timing.after, whole.kernels.noise);
  // A run that stopped early did not remove the layers that it never reached.
  const bool is_unreached = !match.is_pair() && whole.verdict == Verdict::incomplete;
  Row row = row_of(whole, match, timing, !clocks_differ(match) && !is_unreached);
  if (clocks_differ(match)) {
    row.remark = "may be measured differently";
    row.verdict = name_of(Verdict::inconclusive);
  } else if (match.is_pair()) {
    row.verdict = name_of(judge(timing.before, timing.after, rules.layer_threshold, timing.noise));
  } else {
    row.verdict = name_of(is_unreached           ? Verdict::incomplete
                          : match.before.empty() ? Verdict::added
                                                 : Verdict::removed);
  }
  return row;
}

/// Empty unless all layers have the same.
template <class Value>
Value common(const comparison::Layers& layers, Value Layer::* member) {
  const bool agree = !layers.empty() && std::ranges::all_of(layers, [&](const Layer* layer) {
    return layer->*member == layers.front()->*member;
  });
  return agree ? layers.front()->*member : Value();
}

void describe(Row& row, const comparison::Layers& layers) {
  const auto text = [&](std::string Layer::* member) { return common(layers, member); };
  row.op = text(&Layer::op);
  row.direction = text(&Layer::direction);
  row.shape = text(&Layer::shape);
  row.name = text(&Layer::name);
  row.category = text(&Layer::category);
  row.module = text(&Layer::module);
  row.module_type = text(&Layer::module_type);
  row.annotation = text(&Layer::annotation);
  row.training_pass = text(&Layer::training_pass);
  row.label = present::layer_label(row.op, row.name, row.shape);
}

void remark_on_kernels(Row& row, const Match& match, const Timing& timing) {
  row.before_impl = common<std::string>(match.before, &Layer::impl);
  row.after_impl = common<std::string>(match.after, &Layer::impl);
  if (!match.is_pair()) return;
  row.remark = join_nonempty({difference("impl", row.before_impl, row.after_impl),
                              difference("dtype", common<std::string>(match.before, &Layer::dtype),
                                         common<std::string>(match.after, &Layer::dtype)),
                              difference("calls", fmt::format("{:.4g}", timing.before.calls),
                                         fmt::format("{:.4g}", timing.after.calls)),
                              row.remark});
}

Timing per_iteration(const Timing& timing) {
  return {as_one_call(timing.before), as_one_call(timing.after)};
}

}  // namespace

Row layer_row(const Judgement& whole, const Match& match, const Rules& rules) {
  const Timing timing = timing_of(whole, match);
  const Layer& layer = match.either();
  Row row = judged_row(whole, match, match.is_reorder() ? per_iteration(timing) : timing, rules);
  if (match.is_reorder()) {
    row.op = row.label = layer.op;
    row.category = layer.category;
    row.remark = join_nonempty(
        {fmt::format("all reorders: {:.4g} -> {:.4g}", timing.before.calls, timing.after.calls),
         row.remark});
    return row;
  }
  describe(row, {&layer});
  row.layer = &layer;
  row.position = layer.position;
  remark_on_kernels(row, match, timing);
  return row;
}

Row group_row(const Judgement& whole, const Match& group, const Rules& rules) {
  const Timing timing = timing_of(whole, group);
  Row row = judged_row(whole, group, per_iteration(timing), rules);
  comparison::Layers all = group.before;
  all.insert(all.end(), group.after.begin(), group.after.end());
  describe(row, all);
  row.layer = &group.either();
  if (row.label.empty()) row.label = group.either().op;
  remark_on_kernels(row, group, timing);
  return row;
}

Row kernels_row(const Judgement& whole) {
  Row row = row_of(whole, whole.layers, whole.kernels, !clocks_differ(whole.layers));
  row.op = "kernels";
  row.label = "all of these";
  row.verdict = name_of(whole.totals_compare ? whole.kernels.verdict : Verdict::inconclusive);
  return row;
}

Row step_row(const Judgement& whole) {
  Row row = row_of(whole, whole.layers, *whole.step, true);
  row.op = row.label = "step";
  row.verdict = name_of(whole.step->verdict);
  return row;
}

Row total_row(const Judgement& whole) {
  const bool times_compare = whole.verdict != Verdict::incomplete && !clocks_differ(whole.layers);
  Row row = row_of(whole, whole.layers, whole.kernels, times_compare);
  row.op = row.label = "total";
  row.verdict = name_of(whole.verdict);
  row.remark = join_nonempty({setting_changes(whole.layers), whole.reason,
                              whole.machine.empty() ? "" : "evenly slower: possibly the machine"});
  if (times_compare && whole.pair->is_pair()) {
    row.work_delta_ms = whole.change.added_ms - whole.change.removed_ms;
    row.speed_delta_ms = whole.change.common_after_ms - whole.change.common_before_ms;
  }
  if (!whole.step) return row;
  const StepTiming& step = *whole.step;
  row.label = "step";
  row.before_step_ms = step.before.best_ms;
  row.after_step_ms = step.after.best_ms;
  row.step_change_pct = step.change_pct();
  row.step_noise_pct = step.noise_pct();
  row.compute_delta_ms = step.compute_delta_ms;
  row.comm_delta_ms = step.communication_delta_ms;
  row.copy_delta_ms = step.copy_delta_ms;
  row.idle_delta_ms = step.idle_delta_ms;
  if (step.verdict == Verdict::slower || step.verdict == Verdict::faster)
    row.moved = name_of(step.moved_most().first);
  return row;
}

}  // namespace perfhost::compare
