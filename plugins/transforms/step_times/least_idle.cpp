#include "least_idle.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <vector>

namespace perfhost::step_times {
namespace {

using Gaps = std::vector<std::int64_t>;
using GapsByStep = std::map<std::size_t, Gaps>;
/// A gap is known by the kernels around it, which unlike its position a lost line does not shift.
using Neighbours = std::pair<Id, Id>;

/// For each pair of neighbours, their gaps in each step.
std::map<Neighbours, GapsByStep> gaps_of(const timeline::Recording& recording,
                                         const timeline::Device& cpu,
                                         std::span<const timeline::Interval> steps) {
  std::map<Neighbours, GapsByStep> all;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    const auto [start_ns, end_ns] = steps[step];
    std::int64_t busy_until_ns = start_ns;
    Id previous = no_id;
    const auto add = [&](Id next, std::int64_t at_ns) {
      all[{previous, next}][step].push_back(std::max<std::int64_t>(at_ns - busy_until_ns, 0));
    };
    const auto start_of = [&](Id index) { return recording.work[index].interval.start_ns; };
    for (auto index = std::ranges::lower_bound(cpu.work, start_ns, {}, start_of);
         index != cpu.work.end() && start_of(*index) < end_ns; ++index) {
      const timeline::Event& call = recording.work[*index];
      add(call.facts, call.interval.start_ns);
      busy_until_ns = std::max(busy_until_ns, call.interval.end_ns);
      previous = call.facts;
    }
    add(no_id, end_ns);
  }
  return all;
}

/// The median over all steps, also those that have none.
std::size_t usual_count(const GapsByStep& by_step, std::size_t steps) {
  const std::size_t without = steps - by_step.size();
  if (without > steps / 2) return 0;
  std::vector<std::size_t> counts;
  for (const auto& [step, gaps] : by_step) counts.push_back(gaps.size());
  std::ranges::sort(counts);
  return counts[(steps / 2) - without];
}

std::int64_t sum_of(const Gaps& gaps) {
  return std::accumulate(gaps.begin(), gaps.end(), std::int64_t{0});
}

}  // namespace

std::int64_t least_idle_ns(const timeline::Recording& recording, const timeline::Device& cpu,
                           std::span<const timeline::Interval> steps) {
  std::int64_t least_ns = 0;
  Gaps unusual_ns(steps.size());  // such as those between kernels whose shapes change
  for (auto& [neighbours, by_step] : gaps_of(recording, cpu, steps)) {
    const std::size_t count = usual_count(by_step, steps.size());
    Gaps least(count, std::numeric_limits<std::int64_t>::max());
    for (auto& [step, gaps] : by_step) {
      if (count == 0) unusual_ns[step] += sum_of(gaps);
      if (gaps.size() != count) continue;
      std::ranges::sort(gaps);
      std::ranges::transform(gaps, least, least.begin(), std::ranges::min);
    }
    least_ns += sum_of(least);
  }
  return least_ns + std::ranges::min(unusual_ns);
}

}  // namespace perfhost::step_times
