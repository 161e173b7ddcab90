// A roofline as SVG.
#pragma once

#include <optional>
#include <span>
#include <string>

namespace perfhost::svg {

struct Point {
  std::string op, label, dtype;
  double intensity = 0, gflops = 0, total_ms = 0;
  std::optional<double> peak_gflops, peak_gbps;
};

/// `points` are heaviest first; there must be one, and their intensities and rates are above 0.
std::string draw_roofline(std::span<const Point> points, const std::string& title,
                          const std::string& subtitle);

}  // namespace perfhost::svg
