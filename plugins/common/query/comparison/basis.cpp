#include "common/query/comparison/basis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/base/statistics.hpp"
#include "common/base/text.hpp"
#include "common/query/comparison/measure.hpp"

namespace perfhost::comparison {
namespace {

bool has_iterations(const Part& part) { return part.first().iterations.has_value(); }
double iterations_of(const Part& part) {
  return static_cast<double>(part.first().iterations.value_or(1));
}
bool is_near(double a, double b, double tolerance) {
  return std::fabs(a - b) <= tolerance * std::max(a, b);
}

/// Without reorders, whose number changes with the layouts.
std::vector<Match> kernels_of(const Part& before, const Part& after) {
  std::vector<Match> kernels = match_kernels({before.all(), after.all()});
  std::erase_if(kernels, std::mem_fn(&Match::is_reorder));
  return kernels;
}

/// The second side's calls for each of the first's, which must have some.
double call_ratio(const Match& match) {
  return measure(match.after).calls / measure(match.before).calls;
}

// With no known iterations, counts of calls only tell how long a run was: in a log of events, and
// in any table that is set against one iteration of the other run.
bool counts_are_arbitrary(const Part& part, const Part& other) {
  return !has_iterations(part) &&
         (has_iterations(other) ||
          std::ranges::any_of(part.layers, [](const Layer& layer) { return layer.records > 1; }));
}

/// Whether `run` has under half of the layers of `other`, and those are its first.
bool is_start_of(const Part& run, const Part& other) {
  const KeyOf key_of = key_for({other.all(), run.all()});
  return 2 * run.layers.size() < other.layers.size() &&
         std::equal(
             run.layers.begin(), run.layers.end(), other.layers.begin(),
             [&](const Layer& a, const Layer& b) { return key_of(a) == key_of(b); });
}

/// For two runs with iterations, whose kernels run `ratio` times as often in one of the second's.
void reconcile_periods(Basis& basis, const Part& before, const Part& after,
                       const std::vector<Match>& kernels, double ratio) {
  constexpr double slack = 0.15;
  if (is_near(ratio, 1, 0.25) || is_near(iterations_of(before), iterations_of(after), slack))
    return;
  // A kernel that runs as often on both sides shows that the iterations are alike.
  const bool is_anchored = std::ranges::any_of(kernels, [](const Match& kernel) {
    return kernel.is_pair() && is_near(call_ratio(kernel), 1, 0.01);
  });
  const bool logs_are_as_long = is_near(iterations_of(before), ratio * iterations_of(after), slack);
  if (is_anchored && !logs_are_as_long) return;
  basis.is_doubtful = is_anchored || !std::ranges::all_of(kernels, &Match::is_pair);
  // The side whose iterations the log states is the measure, and else the shorter period.
  const bool scales_after = after.is_searched && (!before.is_searched || ratio > 1);
  (scales_after ? basis.after_scale : basis.before_scale) = scales_after ? 1 / ratio : ratio;
  basis.matches = match_kernels({before.all(), after.all()});
  basis.caveat = fmt::format(
      "an iteration of the second run has {:.3g} times the calls of one of the first, so the {} is "
      "scaled to match{}; --iterations N says how often the model ran",
      ratio, scales_after ? "second" : "first",
      basis.is_doubtful ? ", but they also differ in their layers" : "");
}

}  // namespace

std::string why_cut(const Part& run, const Part& other) {
  if (!run.is_searched) return {};
  if (!has_iterations(other)) {
    return !has_iterations(run) && is_start_of(run, other)
               ? "has only the first few layers of the other"
               : "";
  }
  const std::vector<Match> kernels = kernels_of(other, run);
  const bool has_nothing_new =
      std::ranges::none_of(kernels, [](const Match& kernel) { return kernel.before.empty(); });
  const double calls = measure(run.all()).calls * iterations_of(run);
  const double period = measure(other.all()).calls;
  const bool lacks_the_end = has_nothing_new && !kernels.empty() &&
                             (kernels.back().after.empty() ||
                              call_ratio(kernels.back()) < 0.99 * call_ratio(kernels.front()));
  if (has_iterations(run) ? lacks_the_end && calls < period : lacks_the_end || calls < period / 2) {
    return fmt::format("ends after {}, where the other has {} of {:.0f}",
                       counted(std::llround(calls), "record"),
                       counted(*other.first().iterations, "iteration"), period);
  }
  const double had_it_ended = iterations_of(run) + 1;
  const double enough = 0.9 * iterations_of(other);
  if (!run.is_cut || had_it_ended >= enough ||
      had_it_ended * measure(run.all()).calls >= enough * period)
    return {};
  return fmt::format("ends in the middle of an iteration, after {:.0f} where the other has {:.0f}",
                     iterations_of(run), iterations_of(other));
}

Basis basis_of(const Part& before, const Part& after) {
  Basis basis{match_layers({before.all(), after.all()})};
  const std::vector<Match> kernels = kernels_of(before, after);
  std::vector<double> ratios;
  for (const Match& kernel : kernels) {
    if (kernel.is_pair()) ratios.push_back(call_ratio(kernel));
  }
  const double ratio = ratios.empty() ? 1 : nth_smallest(ratios, (ratios.size() - 1) / 2);
  if (ratio == 1) return basis;

  const bool scales_after = counts_are_arbitrary(after, before);
  if (scales_after || counts_are_arbitrary(before, after)) {
    (scales_after ? basis.after_scale : basis.before_scale) = scales_after ? 1 / ratio : ratio;
    basis.caveat = fmt::format(
        "with no iterations to count by, the {} run's calls are scaled by {:.3g} to match",
        scales_after ? "second" : "first", basis.before_scale * basis.after_scale);
  } else if (!has_iterations(after)) {
    basis.caveat = fmt::format(
        "the second run makes {:.3g} times the calls of the first, and the total counts them; if "
        "the runs only differ in length, give each table a column `iterations`",
        ratio);
  } else if (before.is_searched || after.is_searched) {
    reconcile_periods(basis, before, after, kernels, ratio);
  }
  return basis;
}

}  // namespace perfhost::comparison
