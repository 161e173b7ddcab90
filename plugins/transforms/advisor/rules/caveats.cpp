// Rules on how far the log can be trusted.
#include <fmt/core.h>

#include "../rule.hpp"
#include "common/base/text.hpp"

namespace perfhost::advisor {

using present::in_ms;

MaybeFinding low_coverage(const Workload& workload) {
  // A model that runs wholly in the library still leaves about a quarter to its framework.
  constexpr double enough_pct = 65;
  const double coverage_pct = workload.steps.front().details->coverage_pct.value_or(100);
  if (coverage_pct >= enough_pct || coverage_pct <= 0) return std::nullopt;
  const double wall_ms = 100 * workload.mean_ms / coverage_pct;
  return Finding{
      .ms_at_stake = wall_ms - workload.mean_ms,
      .evidence =
          fmt::format("The records fill {} of {} of wall time, by the mean: {:.0f}% is unseen.",
                      in_ms(workload.mean_ms), in_ms(wall_ms), 100 - coverage_pct),
      .advice = workload.first().engine == "gpu"
                    ? "The device waits, or runs work that this log omits. Look at the host's side "
                      "of a framework trace; larger batches or graph capture shorten launch gaps."
                    : "Much of the time passes outside the logged calls, so tuning them can gain "
                      "little. Record a framework trace to see the rest.",
      .line = workload.first().line};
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
    if (step.variants > 1 || step.layer->calls < 3) continue;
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
