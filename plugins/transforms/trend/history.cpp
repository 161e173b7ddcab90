#include "history.hpp"

#include <algorithm>
#include <map>

#include "common/base/interner.hpp"
#include "common/base/scopes.hpp"
#include "common/query/comparison/basis.hpp"
#include "common/query/comparison/measure.hpp"
#include "common/query/comparison/pooling.hpp"

namespace perfhost::trend {
namespace {

using comparison::Layer;
using comparison::measure;
using comparison::Part;

Part main_part(const std::vector<const Part*>& parts) {
  std::map<std::tuple<std::optional<std::int64_t>, std::string, std::string>,
           std::vector<const Part*>>
      repeats;
  for (const Part* part : parts)
    repeats[{part->first().rank, part->first().scope, part->first().event}].push_back(part);
  std::vector<Part> pooled;
  for (const auto& [key, runs] : repeats) pooled.push_back(comparison::pool(runs).part);
  return std::move(*std::ranges::max_element(pooled, {}, [](const Part& part) {
    return std::pair(split_scope(part.first().scope).is_device, measure(part.all()).best_ms);
  }));
}

/// A run that stopped early shows against a whole one nearby. The next may have stopped too.
void find_cut_runs(std::vector<Point>& points) {
  const Point* whole = nullptr;
  for (std::size_t i = 0; i < points.size(); ++i) {
    Point& point = points[i];
    if (whole != nullptr) point.why_cut = why_cut(point.part, whole->part);
    for (std::size_t next = i + 1;
         whole == nullptr && point.why_cut.empty() && next < std::min(i + 4, points.size()); ++next)
      point.why_cut = why_cut(point.part, points[next].part);
    if (point.why_cut.empty()) whole = &point;
  }
}

}  // namespace

std::vector<Point> history_of(const std::vector<comparison::Run>& runs) {
  Interner<std::vector<const Part*>> sources;
  for (const comparison::Run& run : runs) {
    auto& parts = sources[sources.intern(run.source, [] { return std::vector<const Part*>(); })];
    for (const Part& part : run.parts) parts.push_back(&part);
  }
  std::vector<Point> points;
  for (const auto& parts : sources)
    points.push_back({parts.front()->first().source, main_part(parts)});
  find_cut_runs(points);

  const comparison::KeyOf kernel_key = comparison::key_for({points.front().part.all(), {}});
  std::map<std::string, double> prices;
  for (const Point& point : points) {
    for (const comparison::Match& kernel :
         comparison::match_keys({point.part.all(), {}}, kernel_key)) {
      const comparison::Measure all = measure(kernel.before);
      double& price =
          prices.try_emplace(kernel_key(kernel.either()), all.best_ms / all.calls).first->second;
      price = std::min(price, all.best_ms / all.calls);
    }
  }
  const Point* previous = nullptr;
  double scale = 1;  // makes an iteration of each run one of the first
  for (Point& point : points) {
    if (!point.why_cut.empty()) continue;
    if (previous != nullptr) {
      const comparison::Basis basis = basis_of(previous->part, point.part);
      scale *= basis.after_scale / basis.before_scale;
    }
    previous = &point;
    const comparison::Measure layers = measure(point.part.all(), scale);
    point.total_ms = layers.best_ms;
    if (const auto step = measure_step(point.part, layers, scale)) point.step_ms = step->best_ms;
    for (const Layer& layer : point.part.layers)
      point.work_ms += prices.at(kernel_key(layer)) * layer.calls_per_iteration() * scale;
  }
  return points;
}

}  // namespace perfhost::trend
