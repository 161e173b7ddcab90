#include "common/query/comparison/measure.hpp"

#include <algorithm>
#include <cmath>

#include "common/base/scopes.hpp"

namespace perfhost::comparison {
namespace {

// Logs give times to about a microsecond.
constexpr double clock_tick_ms = 0.001;

Measure measure_one(const Layer& layer, double calls) {
  const double best_ms = layer.best_ms * calls;
  if (layer.records < 2) {
    return {.calls = calls,
            .best_ms = best_ms,
            .median_ms = best_ms,
            .single_ms = layer.has_minima ? 0 : best_ms};
  }

  const auto [median_ms, other_half_ms, runner_up] = layer.spread;
  const auto doubt = [&](double other) {
    return other > 0 ? best_ms * (1 - (layer.best_ms / other)) : 0;
  };
  return {.calls = calls,
          .best_ms = best_ms,
          .median_ms = median_ms * calls,
          .gap_ms = doubt(other_half_ms),
          .runner_up_ms = doubt(runner_up),
          .unsettled_ms = runner_up > 1.1 * layer.best_ms ? best_ms : 0,
          .sampled_ms = best_ms};
}

double relative(double doubt_ms, const Measure& measure) {
  return measure.best_ms > doubt_ms ? doubt_ms / (measure.best_ms - doubt_ms) : 0;
}

// The errors of many layers partly cancel, so the whole needs less of a margin than one layer.
double spread_of_whole(const Measure& run) {
  if (!run.is_noisy()) return relative(run.gap_ms, run);
  return 2 * relative(std::max(run.gap_ms, run.runner_up_ms), run);
}

double spread_of_layer(const Measure& layer) {
  if (layer.sampled_ms <= 0) return 0;
  return 2 * std::max(relative(layer.gap_ms, layer), clock_tick_ms / layer.best_ms);
}

// One sample is a typical call, not a best one: it lies above the floor about as far as the other
// run's median does, and often twice as far.
double handicap(const Measure& run, const Measure& other) {
  if (run.single_ms <= 0 || other.best_ms <= 0) return 0;
  return 2 * (run.single_ms / run.best_ms) * ((other.median_ms / other.best_ms) - 1);
}

// A handicap can only have made a run look slower.
double handicap_of_slower(const Measure& before, const Measure& after) {
  return after.best_ms > before.best_ms ? handicap(after, before) : handicap(before, after);
}

// A snapshot keeps six digits.
bool is_copy(double before_ms, double after_ms) {
  return std::fabs(after_ms - before_ms) <= 1e-5 * before_ms;
}

}  // namespace

Measure& Measure::operator+=(const Measure& other) {
  calls += other.calls;
  best_ms += other.best_ms;
  median_ms += other.median_ms;
  gap_ms += other.gap_ms;
  runner_up_ms += other.runner_up_ms;
  unsettled_ms += other.unsettled_ms;
  sampled_ms += other.sampled_ms;
  single_ms += other.single_ms;
  return *this;
}

Measure measure(std::span<const Layer* const> layers, double scale) {
  Measure sum;
  for (const auto* layer : layers) sum += measure_one(*layer, layer->calls_per_iteration() * scale);
  return sum;
}

std::optional<Measure> measure_step(const Part& part, const Measure& layers, double scale) {
  const Layer* const step = part.step_part(timeline::StepPart::step);
  const Layer* const idle = part.step_part(timeline::StepPart::idle);
  if (step == nullptr || idle == nullptr) return std::nullopt;
  const Measure whole = as_one_call(measure_one(*step, scale));
  if (split_scope(step->scope).is_device) return whole;
  // A busy CPU seldom runs a whole step undisturbed, but it does each piece. Where threads work
  // side by side, the pieces add up to more than the step.
  Measure pieces = layers;
  pieces += measure_one(*idle, scale);
  return pieces.best_ms < whole.best_ms ? as_one_call(pieces) : whole;
}

Noise noise_of_whole(const Measure& before, const Measure& after) {
  return {std::max(
              {spread_of_whole(before), spread_of_whole(after), handicap_of_slower(before, after)}),
          before.is_noisy() || after.is_noisy()};
}

Noise noise_of_layer(const Measure& before, const Measure& after, const Noise& whole) {
  // In a noisy run a layer's own samples may agree and still all be slow.
  const double floor = whole.hides_changes ? whole.size : 0;
  return {std::max({spread_of_layer(before), spread_of_layer(after),
                    handicap_of_slower(before, after), floor}),
          whole.hides_changes};
}

Verdict judge(const Measure& before, const Measure& after, double threshold, const Noise& noise) {
  const double before_ms = before.best_ms / before.calls;
  const double after_ms = after.best_ms / after.calls;
  if (is_copy(before_ms, after_ms) &&
      is_copy(before.median_ms / before.calls, after.median_ms / after.calls))
    return Verdict::same;
  if (std::fabs(after_ms - before_ms) <= threshold * before_ms * (1 + 1e-9))
    return noise.hides_changes && noise.size > threshold ? Verdict::inconclusive : Verdict::same;
  const auto [shorter, longer] = std::minmax(before_ms, after_ms);
  const bool is_below_clock = shorter == 0 && longer <= 2 * clock_tick_ms;
  if (longer <= shorter * (1 + noise.size) || is_below_clock) return Verdict::inconclusive;
  return after_ms > before_ms ? Verdict::slower : Verdict::faster;
}

}  // namespace perfhost::comparison
