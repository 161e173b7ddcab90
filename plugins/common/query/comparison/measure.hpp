// How long layers take, how far that can be trusted, and what a change of it amounts to.
#pragma once

#include <span>
#include <string_view>

#include "common/query/profile/profile.hpp"

namespace perfhost::compare {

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
};

/// `scale` multiplies the calls.
Measure measure(std::span<const profile::Layer* const> layers, double scale = 1);

/// Noise is the relative change that chance alone could cause.
struct Noise {
  double size = 0;
  bool hides_changes = false;  ///< so that a small change is no evidence of none
};

Noise noise_of_whole(const Measure& before, const Measure& after);
Noise noise_of_layer(const Measure& before, const Measure& after, const Noise& whole);

/// slower, faster, same or inconclusive. `threshold` is a fraction.
std::string_view judge(double before_ms, double after_ms, double threshold, const Noise& noise);

}  // namespace perfhost::compare
