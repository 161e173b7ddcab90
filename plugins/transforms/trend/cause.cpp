#include "cause.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/base/scopes.hpp"
#include "common/base/text.hpp"
#include "common/present/readable.hpp"
#include "common/query/comparison/change.hpp"
#include "common/query/comparison/measure.hpp"
#include "common/query/comparison/pooling.hpp"

namespace perfhost::trend {
namespace {

using comparison::Match;
using comparison::Part;
using timeline::StepPart;

struct Contribution {
  double delta_ms;
  std::string text;
  bool is_work = false;
};

void add_kernel(std::vector<Contribution>& all, const Match& kernel,
                const comparison::Basis& basis) {
  const comparison::Measure before = comparison::measure(kernel.before, basis.before_scale);
  const comparison::Measure after = comparison::measure(kernel.after, basis.after_scale);
  const comparison::Layer& layer = kernel.either();
  const std::string label =
      kernel.is_reorder() ? layer.op : present::layer_label(layer.op, layer.name, layer.shape);
  const double calls = after.calls - before.calls;
  if (std::fabs(calls) < 0.5 && kernel.is_pair()) {
    const double delta_ms = after.best_ms - before.best_ms;
    return all.push_back(
        {delta_ms, fmt::format("{} is {}", label, delta_ms > 0 ? "slower" : "faster")});
  }
  const comparison::Measure& more = calls > 0 ? after : before;
  all.push_back(
      {kernel.is_reorder() ? after.best_ms - before.best_ms : calls * more.best_ms / more.calls,
       fmt::format("{} {:.4g} x {}", calls > 0 ? "added" : "removed", std::fabs(calls), label),
       true});
}

void add_step(std::vector<Contribution>& all, const Part& before, const Part& after,
              const comparison::Basis& basis) {
  const bool is_device = split_scope(after.first().scope).is_device;
  for (const StepPart part : {StepPart::idle, StepPart::communication, StepPart::copy}) {
    if (before.step_part(part) == nullptr || after.step_part(part) == nullptr) continue;
    all.push_back({(after.step_part(part)->best_ms * basis.after_scale) -
                       (before.step_part(part)->best_ms * basis.before_scale),
                   std::string(noun_for(part, is_device))});
  }
}

}  // namespace

Cause cause_of(std::span<const Part* const> earlier, std::span<const Part* const> later) {
  constexpr std::size_t most_named = 4;
  const Part before = comparison::pool(earlier).part;
  const Part after = comparison::pool(later).part;
  const comparison::Basis basis = basis_of(before, after);
  std::vector<Contribution> all;
  for (const Match& kernel : comparison::match_kernels({before.all(), after.all()}))
    add_kernel(all, kernel, basis);
  add_step(all, before, after, basis);
  std::ranges::stable_sort(all, std::greater(),
                           [](const Contribution& each) { return std::fabs(each.delta_ms); });
  const double least_ms = std::fabs(all.front().delta_ms) / 10;
  std::erase_if(all,
                [&](const Contribution& each) { return std::fabs(each.delta_ms) <= least_ms; });
  std::ranges::stable_sort(all, std::greater(), &Contribution::is_work);

  Cause cause;
  const comparison::Change change = change_of(before, after, basis, 0);
  const double ratio = change.speed_ratio();
  if (change.is_even && std::fabs(change.common_after_ms - change.common_before_ms) >
                            change.added_ms + change.removed_ms) {
    cause.text =
        fmt::format("most layers alike ({:+.0f}%), so possibly the machine", 100 * (ratio - 1));
    const double unrest = comparison::measure((ratio > 1 ? after : before).all()).unrest();
    cause.fits_the_machine =
        std::max(ratio, 1 / ratio) <= 1 + std::min(unrest, comparison::most_by_machine);
  }
  for (std::size_t i = 0; i < std::min(all.size(), most_named); ++i)
    append_item(cause.text, "; ",
                fmt::format("{} ({})", all[i].text, present::signed_duration(all[i].delta_ms)));
  if (all.size() > most_named) cause.text += fmt::format("; and {} more", all.size() - most_named);
  return cause;
}

}  // namespace perfhost::trend
