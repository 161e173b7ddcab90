#include "change_points.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>
#include <numeric>
#include <set>

namespace perfhost::trend {
namespace {

using Series = std::span<const double>;

double size_of(Series series) { return static_cast<double>(series.size()); }
double mean(Series series) {
  return std::accumulate(series.begin(), series.end(), 0.0) / size_of(series);
}

double squared_deviations(Series series) {
  const double centre = mean(series);
  return std::accumulate(series.begin(), series.end(), 0.0, [&](double sum, double value) {
    return sum + ((value - centre) * (value - centre));
  });
}

double distances(Series left, Series right) {
  double sum = 0;
  for (const double a : left) {
    for (const double b : right) sum += std::fabs(a - b);
  }
  return sum;
}

/// The scaled energy distance Q of the paper, with an exponent of 1.
double divergence(Series left, Series right) {
  const double m = size_of(left);
  const double n = size_of(right);
  const auto within = [](Series side) {
    return side.size() < 2 ? 0 : distances(side, side) / (size_of(side) * (size_of(side) - 1));
  };
  return m * n / (m + n) * ((2 * distances(left, right) / (m * n)) - within(left) - within(right));
}

/// Two-sided, with pooled variance.
double p_value(Series left, Series right) {
  const double freedom = size_of(left) + size_of(right) - 2;
  const double gap = mean(right) - mean(left);
  if (freedom < 1 || gap == 0) return 1;
  const double variance = (squared_deviations(left) + squared_deviations(right)) / freedom *
                          ((1 / size_of(left)) + (1 / size_of(right)));
  const double x = freedom * variance / ((freedom * variance) + (gap * gap));
  return x >= 0 && x <= 1 ? boost::math::ibeta(freedom / 2, 0.5, x) : 1;
}

double change(Series left, Series right) {
  const auto [lower, higher] = std::minmax({mean(left), mean(right)});
  return higher > lower ? (higher - lower) / lower : 0;
}

void split(Series series, std::size_t offset, double max_p_value, std::set<std::size_t>& points) {
  std::size_t best = 0;
  std::size_t best_end = 0;
  double most = 0;
  // The second level need not last to the end, or a change that was undone would hide.
  for (std::size_t at = 1; at < series.size(); ++at) {
    for (std::size_t end = at + 1; end <= series.size(); ++end) {
      const double q = divergence(series.first(at), series.subspan(at, end - at));
      if (q > most) std::tie(most, best, best_end) = std::tuple(q, at, end);
    }
  }
  if (best == 0 || p_value(series.first(best), series.subspan(best, best_end - best)) > max_p_value)
    return;
  points.insert(offset + best);
  split(series.first(best), offset, max_p_value, points);
  split(series.subspan(best), offset + best, max_p_value, points);
}

/// One value that the next takes back is no level.
void drop_outliers(Series series, double min_change, std::vector<std::size_t>& points) {
  for (std::size_t i = 0; i + 1 < points.size();) {
    const std::size_t begin = i > 0 ? points[i - 1] : 0;
    const std::size_t end = i + 2 < points.size() ? points[i + 2] : series.size();
    const bool is_outlier =
        points[i + 1] == points[i] + 1 &&
        change(series.subspan(begin, points[i] - begin),
               series.subspan(points[i + 1], end - points[i + 1])) <= min_change;
    const auto first = points.begin() + static_cast<std::ptrdiff_t>(i);
    if (is_outlier)
      points.erase(first, first + 2);
    else
      ++i;
  }
}

}  // namespace

std::vector<std::size_t> change_points(Series series, const Sensitivity& sensitivity) {
  constexpr std::size_t window = 50;
  constexpr double generosity = 10;
  std::set<std::size_t> proposed;
  for (std::size_t start = 0; start == 0 || start + (window / 2) < series.size();
       start += window / 2)
    split(series.subspan(start, std::min(window, series.size() - start)), start,
          generosity * sensitivity.max_p_value, proposed);

  std::vector<std::size_t> points(proposed.begin(), proposed.end());
  while (!points.empty()) {
    // Of those that fail, the one that the test doubts most, or else the smallest.
    std::optional<std::tuple<bool, double, std::size_t>> weakest;
    for (std::size_t i = 0; i < points.size(); ++i) {
      const std::size_t begin = i > 0 ? points[i - 1] : 0;
      const std::size_t end = i + 1 < points.size() ? points[i + 1] : series.size();
      const Series left = series.subspan(begin, points[i] - begin);
      const Series right = series.subspan(points[i], end - points[i]);
      const double p = p_value(left, right);
      const bool is_doubted = p > sensitivity.max_p_value;
      if (is_doubted || change(left, right) <= sensitivity.min_change)
        weakest = std::max(weakest, std::optional(std::tuple(
                                        is_doubted, is_doubted ? p : -change(left, right), i)));
    }
    if (!weakest) break;
    points.erase(points.begin() + static_cast<std::ptrdiff_t>(std::get<2>(*weakest)));
  }
  drop_outliers(series, sensitivity.min_change, points);
  return points;
}

}  // namespace perfhost::trend
