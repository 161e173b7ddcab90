// Rules on how far the log can be trusted.
#include <fmt/core.h>

#include "../rule.hpp"
#include "common/base/text.hpp"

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
  const bool is_gpu = first.engine == "gpu";
  const bool shows_host =
      details.step_ms || first.library == "pytorch" || first.library == "onnxruntime";
  const char* const advice =
      shows_host ? "Tuning kernels can gain little until that time shrinks. `perfhost run steps` "
                   "says what "
                   "the host was doing meanwhile."
      : is_gpu   ? "The device waits, or runs work that this log omits. Look at the host's side "
                   "of a framework trace; larger batches or graph capture shorten launch gaps."
                 : "Much of the time passes outside the logged calls, so tuning them can gain "
                   "little. Record a framework trace to see the rest.";
  return Finding{
      .ms_at_stake = wall_ms - covered_ms,
      .evidence =
          details.step_ms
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

MaybeFinding noisy_machine(const Workload& workload) {
  constexpr double max_mean_per_minimum = 1.5;
  double best_ms = 0;
  double mean_ms = 0;
  for (const Step& step : workload.steps) {
    if (step.variants > 1 || step.layer->calls < 3 || step.waits()) continue;
    best_ms += step.ms;
    mean_ms += step.mean_ms;
  }
  if (best_ms < workload.ms / 2 || mean_ms <= max_mean_per_minimum * best_ms) return std::nullopt;
  return Finding{
      .evidence = fmt::format("The layers' means add up to {}, {:.1f} times their minima ({}).",
                              in_ms(mean_ms), mean_ms / best_ms, in_ms(best_ms)),
      .advice =
          "Something else was probably using the machine. Kernel times here are minima, which "
          "suffer least; record again on idle cores, with threads pinned, before trusting a mean.",
      .line = workload.first().line};
}

}  // namespace perfhost::advisor
