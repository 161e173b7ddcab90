// Rules on primitives that are still being created in the steady state. They use mean times: a
// creation's cost is mostly allocation and page faults, so its minimum is not what one pays.
#include <fmt/core.h>

#include <algorithm>

#include "../rule.hpp"
#include "common/base/text.hpp"

namespace perfhost::advisor {
namespace {

struct MissCost {
  double misses = 0;  // in all steady iterations
  double ms = 0;      // per iteration
  std::size_t descriptors = 0;
  const profile::Layer* dearest = nullptr;
};

// 1 if the descriptor's first miss was in a steady iteration.
double first_misses(const Misses& misses) { return misses.earlier > 0 ? 0 : 1; }

double repeated_misses(const Misses& misses) { return misses.steady->calls - first_misses(misses); }

MissCost cost_of(const Workload& workload, double (*count_of)(const Misses&)) {
  MissCost cost;
  for (const Misses& misses : workload.misses) {
    const double count = count_of(misses);
    if (count <= 0) continue;
    const profile::Layer& layer = *misses.steady;
    cost.misses += count;
    cost.ms += layer.per_iteration(layer.total_ms * count / layer.calls);
    ++cost.descriptors;
    if (cost.dearest == nullptr || layer.total_ms > cost.dearest->total_ms) cost.dearest = &layer;
  }
  return cost;
}

}  // namespace

MaybeFinding cache_thrash(const Workload& workload) {
  const MissCost cost = cost_of(workload, repeated_misses);
  if (cost.dearest == nullptr) return std::nullopt;
  return Finding{
      .ms_at_stake = cost.ms,
      .evidence = fmt::format(
          "{} that had been created before missed the cache {:.0f} more times. The dearest: {}.",
          counted(cost.descriptors, "primitive"), cost.misses, cite(*cost.dearest)),
      .advice = fmt::format(
          "Raise ONEDNN_PRIMITIVE_CACHE_CAPACITY (1024 by default; 0 turns the cache off) well "
          "above {}, or keep the primitives instead of creating them for each call.",
          workload.misses.size()),
      .line = cost.dearest->line};
}

MaybeFinding dynamic_shapes(const Workload& workload) {
  const auto varying = std::count_if(workload.steps.begin(), workload.steps.end(),
                                     [](const Step& step) { return step.variants > 1; });
  const MissCost cost = cost_of(workload, first_misses);
  if (varying == 0 || cost.dearest == nullptr) return std::nullopt;
  return Finding{
      .ms_at_stake = cost.ms,
      .evidence = fmt::format(
          "Shapes vary in {} of {}, so {} had to be created after warm-up. The dearest: {}.",
          varying, counted(workload.steps.size(), "layer"),
          counted(cost.descriptors, "new primitive"), cite(*cost.dearest)),
      .advice =
          "Try padding inputs to a few fixed sizes, so that the primitive cache can serve them. "
          "The padding costs time too, so compare the two runs.",
      .line = cost.dearest->line};
}

}  // namespace perfhost::advisor
