#include "common/query/comparison/pooling.hpp"

#include <algorithm>
#include <map>

#include "common/base/statistics.hpp"
#include "common/query/comparison/basis.hpp"
#include "common/query/comparison/measure.hpp"

namespace perfhost::comparison {
namespace {

/// The layers of the other runs that stand for one of the typical run.
using Peers = std::map<const Layer*, Layers>;

/// Gives the share of the two runs' time that is in layers of both.
double add_peers(Peers& peers, const Match& runs) {
  double common_ms = 0;
  for (const Match& match : match_layers(runs, Reorders::apart)) {
    if (!match.is_pair()) continue;
    common_ms += measure(match.before).best_ms + measure(match.after).best_ms;
    if (match.before.size() == 1 && match.after.size() == 1)
      peers[match.before.front()].push_back(match.after.front());
  }
  const double all_ms = measure(runs.before).best_ms + measure(runs.after).best_ms;
  return all_ms > 0 ? common_ms / all_ms : 1;
}

Layer pool_layer(const Layer& typical, Layers runs) {
  Layer layer = typical;
  if (runs.empty()) return layer;
  runs.push_back(&typical);
  std::vector<double> minima, medians;
  for (const Layer* run : runs) {
    minima.push_back(run->best_ms);
    medians.push_back(run->records > 1 ? run->spread.median_ms : run->best_ms);
  }
  layer.records = runs.size();
  layer.best_ms = nth_smallest(minima, 0);
  const double second_ms = nth_smallest(minima, 1);
  layer.spread = {*median(medians), second_ms, second_ms};
  return layer;
}

Layers steps_of(const Part& part) {
  Layers step;
  for (const Layer& layer : part.step) step.push_back(&layer);
  return step;
}

}  // namespace

Pooled pool(std::span<const Part* const> parts) {
  Pooled pooled;
  std::vector<const Part*> whole;
  const Part* const longest = *std::ranges::max_element(parts, {}, [](const Part* part) {
    return measure(part->all()).calls * static_cast<double>(part->first().iterations.value_or(1));
  });
  for (const Part* part : parts)
    (part == longest || why_cut(*part, *longest).empty() ? whole : pooled.cut).push_back(part);
  std::ranges::stable_sort(whole, {}, [](const Part* part) { return part->layers.size(); });
  const Part& typical = *whole[(whole.size() - 1) / 2];

  pooled.part = typical;
  Peers peers;
  for (const Part* part : whole) {
    if (part == &typical) continue;
    Peers of_run;
    if (add_peers(of_run, {typical.all(), part->all()}) < 0.75) {
      pooled.unlike.push_back(part);
      continue;
    }
    if (!typical.step.empty() && !part->step.empty())
      add_peers(of_run, {steps_of(typical), steps_of(*part)});
    for (const auto& [layer, others] : of_run) peers[layer].push_back(others.front());
    ++pooled.part.runs;
  }
  for (const auto member : {&Part::layers, &Part::step}) {
    std::ranges::transform(typical.*member, (pooled.part.*member).begin(),
                           [&](const Layer& layer) { return pool_layer(layer, peers[&layer]); });
  }
  return pooled;
}

}  // namespace perfhost::comparison
