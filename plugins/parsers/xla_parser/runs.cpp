#include "runs.hpp"

#include <algorithm>
#include <map>

namespace perfhost::xla {
namespace {

using timeline::Interval;
using timeline::StepMark;

/// Steps must hold this share of the work. JAX returns before the work is done, so marks around
/// calls that do not wait hold almost none; and a profile of many programs has no main one.
constexpr double min_share_in_steps = 0.75;

using Marks = std::vector<StepMark>;

void put_in_sequence(Marks& marks) {
  std::ranges::sort(marks, {}, [](const StepMark& mark) { return mark.interval.start_ns; });
  for (std::size_t i = 1; i < marks.size(); ++i)
    marks[i - 1].interval.end_ns =
        std::min(marks[i - 1].interval.end_ns, marks[i].interval.start_ns);
}

/// The nth runs of all devices are one step.
Marks merged(const std::map<std::int64_t, Marks>& runs) {
  Marks marks;
  for (const auto& [device, own] : runs) {
    if (own.size() > marks.size()) marks = own;
    for (std::size_t i = 0; i < own.size() && own.size() == marks.size(); ++i) {
      Interval& mark = marks[i].interval;
      mark = {std::min(mark.start_ns, own[i].interval.start_ns),
              std::max(mark.end_ns, own[i].interval.end_ns)};
    }
  }
  put_in_sequence(marks);
  return marks;
}

class StepFinder {
 public:
  StepFinder(const Profile& profile, const timeline::LaunchIndex& launches)
      : profile_(profile),
        launches_(launches),
        work_(profile.on_devices.empty() ? profile.on_cpu : profile.on_devices) {}

  ProfileSteps find() const {
    std::vector<StepMark> marks;
    for (const Execution& mark : profile_.marks)
      marks.push_back({mark.interval, mark.track, profile_.task_of(mark).kernel.name});
    if (profile_.step_pattern) {
      ProfileSteps steps = steps_of(marks, true);
      if (!steps.common.empty()) return steps;
      throw Error(profile_.step_pattern->explain_no_match(
          {profile_.unmatched_ranges.begin(), profile_.unmatched_ranges.end()}));
    }
    // Nothing ties a TPU's work to the host's call, which may be steps ahead of it.
    const bool can_follow_host = profile_.on_devices.empty() || !profile_.launches.empty();
    if (can_follow_host && hold_the_work(marks)) return steps_of(marks, true);
    const std::map<std::int64_t, Marks> runs = marks_of_runs();
    marks = merged(runs);
    if (!hold_the_work(marks)) return steps_of({}, false);
    ProfileSteps steps = steps_of(marks, false);
    for (const auto& [device, own] : runs) {
      if (runs.size() > 1) follow_own_runs(device, own, steps);
    }
    return steps;
  }

 private:
  /// When the host began it, or else its own time.
  Interval issue_of(const Execution& execution) const {
    const Id launch = profile_.on_devices.empty() ? no_id : launches_.find(execution.link);
    return (launch != no_id ? profile_.launches[launch] : execution).interval;
  }

  double weight_of(const Execution& execution) const {
    return profile_.task_of(execution).holds_others
               ? 0
               : static_cast<double>(execution.interval.length_ns());
  }

  bool hold_the_work(const std::vector<StepMark>& marks) const {
    if (marks.empty()) return false;
    double inside = 0;
    double all = 0;
    for (const Execution& each : work_) {
      const std::int64_t moment = issue_of(each).start_ns;
      all += weight_of(each);
      if (moment >= marks.front().interval.start_ns && moment < marks.back().interval.end_ns)
        inside += weight_of(each);
    }
    return inside >= min_share_in_steps * all;
  }

  timeline::DeviceWork as_work(const Execution& each) const {
    return {each.interval, issue_of(each).start_ns, each.track};
  }

  ProfileSteps steps_of(const Marks& marks, bool are_marked) const {
    std::vector<std::int64_t> call_starts_ns;
    call_starts_ns.reserve(profile_.on_cpu.size());
    for (const Execution& each : profile_.on_cpu) call_starts_ns.push_back(each.interval.start_ns);
    std::vector<timeline::DeviceWork> work;
    work.reserve(profile_.on_devices.size());
    for (const Execution& each : profile_.on_devices) work.push_back(as_work(each));
    ProfileSteps steps{.common = {marks, call_starts_ns, work}, .are_marked = are_marked};
    for (std::size_t index = 0; index < work.size(); ++index)
      steps.of_work.push_back(steps.common.of_work(index));
    return steps;
  }

  void follow_own_runs(std::int64_t device, const Marks& runs, ProfileSteps& steps) const {
    std::vector<timeline::DeviceWork> work;
    std::vector<std::size_t> places;
    for (std::size_t index = 0; index < profile_.on_devices.size(); ++index) {
      if (profile_.tracks[profile_.on_devices[index].track].device != device) continue;
      work.push_back(as_work(profile_.on_devices[index]));
      places.push_back(index);
    }
    const timeline::Steps& own = steps.by_device[device] = {runs, {}, work};
    for (std::size_t i = 0; i < places.size(); ++i) steps.of_work[places[i]] = own.of_work(i);
  }

  Id main_program() const {
    std::map<Id, double> weights;
    for (const Execution& each : work_) weights[profile_.task_of(each).program] += weight_of(each);
    weights.erase(no_id);
    const auto weight = [](const auto& entry) { return entry.second; };
    return weights.empty() ? no_id : std::ranges::max_element(weights, {}, weight)->first;
  }

  /// A GPU's runs are not marked. One begins where its first kernel comes again; if that is in a
  /// loop, only after the rarest, which is outside all loops.
  std::vector<Run> runs_on_gpus(Id program) const {
    std::map<std::int64_t, std::vector<const Execution*>> kernels;
    for (const Execution& each : profile_.on_devices) {
      if (profile_.task_of(each).program == program)
        kernels[*profile_.tracks[each.track].device].push_back(&each);
    }
    std::vector<Run> runs;
    for (const auto& [device, own] : kernels) {
      std::map<Id, std::size_t> counts;
      for (const Execution* each : own) ++counts[each->task];
      const Id first = own.front()->task;
      const Id rarest = (*std::ranges::min_element(own, {}, [&](const Execution* each) {
                          return counts[each->task];
                        }))->task;
      const bool starts_in_loop = counts[first] >= 2 * counts[rarest];
      bool is_complete = true;
      for (const Execution* each : own) {
        if (each->task == first && std::exchange(is_complete, false))
          runs.push_back({issue_of(*each), program, device});
        is_complete = is_complete || !starts_in_loop || each->task == rarest;
        runs.back().interval.end_ns = std::max(runs.back().interval.end_ns, issue_of(*each).end_ns);
      }
    }
    return runs;
  }

  std::map<std::int64_t, Marks> marks_of_runs() const {
    std::map<std::int64_t, Marks> by_device;
    const Id program = main_program();
    if (program == no_id) return by_device;
    for (const Run& run : profile_.runs.empty() ? runs_on_gpus(program) : profile_.runs) {
      if (run.program == program) by_device[run.device].push_back({run.interval});
    }
    for (auto& [device, marks] : by_device) put_in_sequence(marks);
    return by_device;
  }

  const Profile& profile_;
  const timeline::LaunchIndex& launches_;
  const Executions& work_;
};

}  // namespace

ProfileSteps find_steps(const Profile& profile, const timeline::LaunchIndex& launches) {
  return StepFinder(profile, launches).find();
}

}  // namespace perfhost::xla
