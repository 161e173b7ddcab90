// Rules on how far the log can be trusted.
#include <fmt/core.h>

#include "../rule.hpp"
#include "common/base/text.hpp"
#include "common/present/shares.hpp"

namespace perfhost::advisor {

using present::in_ms;

MaybeFinding low_coverage(const Workload& workload) {
  // A model that runs wholly in the library still leaves about a quarter to its framework.
  constexpr double enough_pct = 65;
  const Details& details = *workload.steps.front().details;
  const double coverage_pct = details.coverage_pct.value_or(100);
  // A host that is seldom in an operator is no fault while its device is busy.
  if (coverage_pct >= enough_pct || coverage_pct <= 0 ||
      split_scope(workload.first().scope).is_host)
    return std::nullopt;
  const double wall_ms = details.wall_ms.value_or(100 * workload.mean_ms / coverage_pct);
  const double covered_ms = wall_ms * coverage_pct / 100;
  const profile::Layer& first = workload.first();
  const bool is_gpu = first.engine == "gpu" || first.engine == "tpu";
  const bool shows_host =
      details.step_ms || first.library == "pytorch" || first.library == "onnxruntime";
  const char* const advice =
      shows_host ? "Tuning kernels can gain little until that time shrinks. `perfhost run steps` "
                   "says what the host was doing meanwhile."
      : is_gpu   ? "The device waits, or runs work that this log omits. Look at the host's side "
                   "of a framework trace; larger batches or graph capture shorten launch gaps."
                 : "Much of the time passes outside the logged calls, so tuning them can gain "
                   "little. Record a framework trace to see the rest.";
  return Finding{
      .ms_at_stake = wall_ms - covered_ms,
      .evidence =
          details.step_ms || (details.wall_ms && split_scope(first.scope).is_device)
              ? fmt::format("A step takes {}, by the mean. The trace shows {} busy for {:.0f}% of "
                            "it, and idle for {}.",
                            in_ms(wall_ms), is_gpu ? "the device" : "the operators", coverage_pct,
                            in_ms(wall_ms - covered_ms))
              : fmt::format(
                    "The records fill {} of {} of wall time, by the mean: {:.0f}% is unseen.",
                    in_ms(covered_ms), in_ms(wall_ms), 100 - coverage_pct),
      .advice = advice,
      .line = first.line};
}

MaybeFinding opaque_delegate(const Workload& workload) {
  constexpr double min_pct = 25;
  Claims claims = claim(workload, [](const Step& step) {
    if (step.layer->op != "delegate") return 0.0;
    return step.ms - (step.details->explained_ms.value_or(0) * step.calls);
  });
  const double opaque_pct = workload.percent_of_time(sum_ms(claims));
  if (opaque_pct < min_pct) return std::nullopt;
  return finding_of(
      claims,
      fmt::format("{:.0f}% of the time is opaque: no operator is named for {} in {}. {}",
                  opaque_pct, in_ms(sum_ms(claims)), counted(claims.size(), "delegate row"),
                  cite_largest(claims, [](const Step& step) { return step.layer->native_op; })),
      "Turn on the delegate's own profiling if it has any, or profile once without the delegate "
      "to see which operators are heavy.");
}

// A format that never has shapes gets a note, and no finding for each of its logs.
MaybeFinding unrated_majority(const Workload& workload) {
  present::Shares unrated;
  double computing_ms = 0;
  double replayed_ms = 0;
  double experts_ms = 0;
  bool has_any_work = false;
  for (const Step& step : workload.steps) {
    if (step.waits()) continue;
    const profile::Layer& layer = *step.layer;
    computing_ms += step.ms;
    has_any_work |= step.has_work();
    if (step.has_work() || step.is(model::Category::overhead)) continue;
    unrated.add(present::operator_label(layer.op, layer.name, layer.native_op, layer.category),
                step.ms);
    if (layer.op == model::op::unattributed) replayed_ms += step.ms;
    if (step.is(model::Category::moe)) experts_ms += step.ms;
  }
  const bool is_pytorch = workload.first().library == "pytorch";
  if (workload.feeds_device() || unrated.total_ms() <= computing_ms / 2 ||
      (!has_any_work && !is_pytorch))
    return std::nullopt;
  const char* const advice =
      replayed_ms > unrated.total_ms() / 2
          ? "These kernels have no operator. If they are replayed from a graph, give the trace of "
            "its capture with --companion."
      : experts_ms > unrated.total_ms() / 2
          ? "Give the sizes of the experts that the trace lacks, as in --moe top_k=4,inner=384."
      : !has_any_work
          ? "Record with record_shapes=True, or describe these operators with --work FILE."
          : "Describe these operators with --work FILE, or record the model in a form that shows "
            "their sizes.";
  const std::string heaviest = unrated.heaviest(computing_ms);
  return Finding{.ms_at_stake = unrated.total_ms(),
                 .evidence = fmt::format("{:.0f}% of the computing has no count of its work, so no "
                                         "rule can tell whether it is slow{}{}.",
                                         100 * unrated.total_ms() / computing_ms,
                                         heaviest.empty() ? "" : ": ", heaviest),
                 .advice = advice,
                 .line = workload.first().line};
}

MaybeFinding noisy_machine(const Workload& workload) {
  constexpr double max_mean_per_minimum = 1.5;
  // The host of a device stalls in whichever call finds the queue full.
  if (workload.feeds_device()) return std::nullopt;
  double best_ms = 0;
  double mean_ms = 0;
  for (const Step& step : workload.steps) {
    if (step.variants > 1 || step.layer->calls < 3 || step.waits()) continue;
    best_ms += step.ms;
    // Where no warm-up was set aside, a layer's first call is that.
    const profile::Layer& layer = *step.layer;
    const bool has_cold_call = layer.iterations.value_or(1) < 2 && layer.records > 1;
    mean_ms += has_cold_call ? step.calls * (layer.total_ms - layer.first_ms) / (layer.calls - 1)
                             : step.mean_ms;
  }
  if (best_ms < workload.ms / 2 || mean_ms <= max_mean_per_minimum * best_ms) return std::nullopt;
  return Finding{
      .evidence = fmt::format("The layers' means add up to {}, {:.1f} times their minima ({}).",
                              in_ms(mean_ms), mean_ms / best_ms, in_ms(best_ms)),
      .advice =
          "Something else was probably using the machine. The findings use minima, which "
          "suffer least; record again on idle cores, with threads pinned, before trusting a mean.",
      .line = workload.first().line};
}

}  // namespace perfhost::advisor
