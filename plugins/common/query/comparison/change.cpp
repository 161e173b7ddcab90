#include "common/query/comparison/change.hpp"

#include <algorithm>

#include "common/query/comparison/measure.hpp"

namespace perfhost::comparison {
namespace {

struct CommonCalls {
  double before_ms;
  double after_ms;
};

/// Whether two thirds of the layers, by count and by time, made a quarter of the whole's change.
/// The smallest are not counted: they are dispatch, timed to a few ticks of the clock.
bool is_even(const std::vector<CommonCalls>& layers, const Change& change) {
  const double whole = change.speed_ratio() - 1;
  if (whole == 0) return false;
  const double least_ms = change.common_before_ms / static_cast<double>(layers.size()) / 4;
  std::size_t counted = 0;
  std::size_t moved = 0;
  double moved_ms = 0;
  for (const auto& [before_ms, after_ms] : layers) {
    if (before_ms < least_ms) continue;
    ++counted;
    if ((after_ms - before_ms) / whole < before_ms / 4) continue;
    ++moved;
    moved_ms += before_ms;
  }
  return counted >= 3 && 3 * moved >= 2 * counted && 3 * moved_ms >= 2 * change.common_before_ms;
}

}  // namespace

Change change_of(const Part& before, const Part& after, const Basis& basis, double machine) {
  const Match parts{before.all(), after.all()};
  const bool is_scaled = basis.before_scale != basis.after_scale;
  Change change;
  std::vector<CommonCalls> common;
  bool kernels_differ = false;
  for (const Match& match :
       is_scaled ? match_keys(parts, key_for(parts)) : match_layers(parts, Reorders::apart)) {
    const Measure first = measure(match.before, basis.before_scale);
    const Measure second = measure(match.after, basis.after_scale);
    const double calls = std::min(first.calls, second.calls);
    const CommonCalls both = calls > 0 ? CommonCalls{first.best_ms * (calls / first.calls),
                                                     second.best_ms * (calls / second.calls)}
                                       : CommonCalls{};
    change.removed_ms += first.best_ms - both.before_ms;
    change.added_ms += second.best_ms - both.after_ms;
    change.removed_calls += first.calls - calls;
    change.added_calls += second.calls - calls;
    if (!match.is_pair()) continue;
    const Layer& old = *match.before.front();
    const bool differs = old.impl != match.either().impl || old.dtype != match.either().dtype;
    kernels_differ = kernels_differ || differs;
    change.common_before_ms += both.before_ms;
    change.common_after_ms += both.after_ms;
    change.sure_gain_ms +=
        std::max(0.0, (both.before_ms / (differs ? 1 : 1 + machine)) - both.after_ms);
    common.push_back(both);
  }
  change.is_even = !kernels_differ && is_even(common, change);
  // The machine slows some layers more than others.
  if (change.is_even)
    change.sure_gain_ms =
        std::max(0.0, (change.common_before_ms / (1 + machine)) - change.common_after_ms);
  return change;
}

double surely_added(const Change& change, double machine) {
  // The added calls were timed at the second run's speed.
  const double speed = std::max(change.speed_ratio(), 1 / (1 + machine));
  const double before_ms = change.common_before_ms + change.removed_ms;
  const double net_ms =
      (change.added_ms / speed) - (change.removed_ms * (1 + machine)) - change.sure_gain_ms;
  return before_ms > 0 ? net_ms / before_ms : 0;
}

}  // namespace perfhost::comparison
