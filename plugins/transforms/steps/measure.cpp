#include "measure.hpp"

#include <algorithm>
#include <set>

#include "common/base/statistics.hpp"
#include "common/timeline/recording_steps.hpp"

namespace perfhost::steps {
namespace {

using timeline::Event;
using timeline::Recording;
using timeline::to_ms;

/// What the work of a recording has to do with the host's calls.
class Launches {
 public:
  explicit Launches(const Recording& recording)
      : recording_(recording),
        work_counts_(recording.host.size()),
        has_flops_(recording.host.size()) {
    for (const Event& work : recording.work) {
      if (work.cause == no_id) continue;
      ++work_counts_[work.cause];
      if (!recording.facts_of(work).flops) continue;
      has_flops_[operator_of(work)] = true;
      names_with_flops_.insert(recording.facts_of(work).name);
    }
  }

  /// An operator's flops are on one of its kernels, and stand for all of them. The kernels of a
  /// graph share their launch, so there only the operator's name tells.
  bool is_counted(const Event& work) const {
    const timeline::SpanFacts& facts = recording_.facts_of(work);
    if (facts.flops || work.cause == no_id) return facts.flops.has_value();
    return work_counts_[work.cause] > 1 ? names_with_flops_.contains(facts.name)
                                        : has_flops_[operator_of(work)];
  }

  /// From the end of the launch to the start of the work. A graph's kernels have none: they wait
  /// for each other.
  std::optional<double> delay_ms(const Event& work) const {
    if (recording_.is_cpu || work.cause == no_id || work_counts_[work.cause] > 1)
      return std::nullopt;
    const std::int64_t launched_ns = recording_.host[work.cause].interval.end_ns;
    return to_ms(std::max<std::int64_t>(work.interval.start_ns - launched_ns, 0));
  }

 private:
  Id operator_of(const Event& work) const {
    const Event& launch = recording_.host[work.cause];
    const bool is_in_operator = launch.kind != timeline::SpanKind::op && launch.cause != no_id &&
                                recording_.host[launch.cause].kind == timeline::SpanKind::op;
    return is_in_operator ? launch.cause : work.cause;
  }

  const Recording& recording_;
  std::vector<Id> work_counts_;
  std::vector<bool> has_flops_;
  std::set<std::string_view> names_with_flops_;
};

void add_work(Arithmetic& sum, const Event& work, const timeline::SpanFacts& facts,
              const Launches& launches) {
  if (facts.activity != timeline::Activity::compute) return;
  const double flops = facts.flops.value_or(0);
  sum.flops += flops;
  if (facts.peak_gflops > 0) sum.at_peak_ms += flops / *facts.peak_gflops / 1e6;
  sum.lacks_peak |= flops > 0 && !(facts.peak_gflops > 0);
  sum.kernel_ms += work.own_ms;
  if (launches.is_counted(work)) return;
  sum.without_flops.add(
      present::operator_label(facts.op, facts.name, facts.native_op, facts.category), work.own_ms);
}

}  // namespace

void Arithmetic::add(const Arithmetic& other) {
  flops += other.flops;
  at_peak_ms += other.at_peak_ms;
  lacks_peak = lacks_peak || other.lacks_peak;
  kernel_ms += other.kernel_ms;
  without_flops.add(other.without_flops);
}

std::optional<double> Arithmetic::mfu_pct(double wall_ms) const {
  if (flops == 0 || lacks_peak || wall_ms <= 0) return std::nullopt;
  return 100 * at_peak_ms / wall_ms;
}

std::optional<double> Arithmetic::without_flops_pct() const {
  return kernel_ms > 0 ? std::optional(100 * without_flops.total_ms() / kernel_ms) : std::nullopt;
}

std::vector<StepFigures> measure(const Recording& recording, const timeline::Steps& steps) {
  const timeline::HostActivity host(recording);
  const Launches launches(recording);
  std::vector<StepFigures> all;
  for (const timeline::Device& device : recording.devices) {
    const timeline::DeviceTimeline time(recording, device, host);
    const std::size_t first = all.size();
    const StepFigures common{recording.source, device.scope, recording.rank, {}, {},
                             recording.is_cpu};
    if (steps.empty()) all.emplace_back(common).parts = time.within(time.extent());
    for (std::int64_t ordinal = 0; const timeline::Step& step : steps.all()) {
      StepFigures& figures = all.emplace_back(common);
      figures.number = number_of(step).value_or(++ordinal);
      figures.name = step.name;
      figures.is_warmup = all.size() - first <= first_steady_step(steps);
      figures.parts = time.within(step.interval);
    }
    std::vector<std::vector<double>> delays_ms(all.size() - first);
    for (const Id index : device.work) {
      const timeline::StepIndex step = steps.empty() ? 0 : steps.of_work(index);
      if (step < 0) continue;
      const Event& work = recording.work[index];
      add_work(all[first + step].arithmetic, work, recording.facts_of(work), launches);
      if (const auto delay_ms = launches.delay_ms(work)) delays_ms[step].push_back(*delay_ms);
    }
    for (std::size_t step = 0; step < delays_ms.size(); ++step) {
      all[first + step].launch_delay_ms = median(delays_ms[step]);
    }
  }
  return all;
}

}  // namespace perfhost::steps
