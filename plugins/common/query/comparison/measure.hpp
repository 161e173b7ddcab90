// How long layers take, how far that can be trusted, and what a change of it amounts to.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "common/query/comparison/runs.hpp"

namespace perfhost::comparison {

/// Sums over the calls of one iteration.
struct Measure {
  double calls = 0;
  double best_ms = 0;
  double median_ms = 0;
  /// Doubt about best_ms: if another sample is r times the best, the true floor may as well be 1/r
  /// of it. So no layer, however wild, casts doubt on more than its own time.
  double gap_ms = 0;        ///< from the minima of the odd and of the even samples
  double runner_up_ms = 0;  ///< from the third-best sample (of under five, the second)
  double unsettled_ms = 0;  ///< the part of best_ms whose runner-up is over 10% behind
  double sampled_ms = 0;    ///< the part of best_ms that has several samples
  double single_ms = 0;     ///< the part of best_ms that is one call or a mean, so no minimum

  Measure& operator+=(const Measure& other);
  /// Whether the minima are luck rather than a floor that the run reached again and again.
  bool is_noisy() const { return unsettled_ms > 0.25 * best_ms; }
  /// How far the typical call is behind the best: the mark of a machine that has other work.
  double unrest() const { return best_ms > 0 ? (median_ms / best_ms) - 1 : 0; }
};

/// `scale` multiplies the calls.
Measure measure(std::span<const Layer* const> layers, double scale = 1);

/// The best step, given the measure of its part's layers. Nothing if the part has no steps.
std::optional<Measure> measure_step(const Part& part, const Measure& layers, double scale = 1);

/// Noise is the relative change that chance alone could cause.
struct Noise {
  double size = 0;
  bool hides_changes = false;  ///< so that a small change is no evidence of none

  /// As a change from the first time to the second would show it: twice as long is +100%, and half
  /// as long -50%.
  double as_pct(double before_ms, double after_ms) const {
    return 100 * (after_ms < before_ms ? size / (1 + size) : size);
  }
};

Noise noise_of_whole(const Measure& before, const Measure& after);
Noise noise_of_layer(const Measure& before, const Measure& after, const Noise& whole);

/// From the least to the most that a gate has to say about it.
enum class Verdict : std::uint8_t {
  same,
  removed,
  added,
  faster,
  inconclusive,
  slower,
  incomplete
};

constexpr std::string_view name_of(Verdict verdict) {
  constexpr std::array<std::string_view, 7> names{"same",         "removed", "added",     "faster",
                                                  "inconclusive", "slower",  "incomplete"};
  return names[static_cast<std::size_t>(verdict)];
}

/// slower, faster, same or inconclusive, by the time of one call. `threshold` is a fraction.
Verdict judge(const Measure& before, const Measure& after, double threshold, const Noise& noise);

/// For a measure that is to be judged as a whole.
inline Measure as_one_call(Measure measure) {
  measure.calls = 1;
  return measure;
}

}  // namespace perfhost::comparison
