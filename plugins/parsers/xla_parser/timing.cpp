#include "timing.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <span>

#include "common/timeline/intervals.hpp"

namespace perfhost::xla {
namespace {

auto start_then_longest(const Execution& execution) {
  return std::pair(execution.interval.start_ns, -execution.interval.end_ns);
}

/// An xplane numbers each pair. In JSON, the operations and markers of one name come in one order.
void end_at_markers(Profile& profile) {
  Executions& markers = profile.end_markers;
  const auto pair_of = [](const Execution& marker) { return std::pair(marker.task, marker.link); };
  std::ranges::sort(markers, {}, [&](const Execution& marker) {
    return std::pair(pair_of(marker), marker.interval.start_ns);
  });
  std::vector<Id> order(profile.on_cpu.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](Id index) { return profile.on_cpu[index].interval.start_ns; });
  std::vector<Id> taken(markers.size());  // at the first marker of each pair: how many are used up
  for (const Id index : order) {
    Execution& operation = profile.on_cpu[index];
    const Id name = profile.instruction_names.find(profile.task_of(operation).kernel.name);
    const auto fitting =
        std::ranges::equal_range(markers, std::pair(name, operation.link), {}, pair_of);
    if (fitting.empty()) continue;
    Id& used = taken[static_cast<std::size_t>(fitting.begin() - markers.begin())];
    while (used < fitting.size() && fitting[used].interval.start_ns < operation.interval.start_ns)
      ++used;
    if (used == fitting.size()) continue;
    operation.interval.end_ns =
        std::max(operation.interval.end_ns, fitting[used++].interval.end_ns);
  }
  markers.clear();
}

void extend_runs(Profile& profile) {
  for (std::size_t index = 0; index < profile.on_cpu.size(); ++index) {
    if (profile.cpu_runs[index] == no_id) continue;
    timeline::Interval& run = profile.runs[profile.cpu_runs[index]].interval;
    const timeline::Interval own = profile.on_cpu[index].interval;
    run = {std::min(run.start_ns, own.start_ns), std::max(run.end_ns, own.end_ns)};
  }
  profile.cpu_runs.clear();
}

/// xprof adds lines like a TPU's to a GPU, which repeat its streams.
void drop_derived_lines(Profile& profile) {
  std::set<std::int64_t> gpus;
  for (const Track& track : profile.tracks) {
    if (track.line == Line::stream) gpus.insert(*track.device);
  }
  std::erase_if(profile.on_devices, [&](const Execution& execution) {
    const Track& track = profile.tracks[execution.track];
    return track.line != Line::stream && gpus.contains(*track.device);
  });
  if (!gpus.empty()) profile.runs.clear();
}

/// Finds the kernels of each execution of an instruction, which are neighbours on their stream.
class KernelGroups {
 public:
  explicit KernelGroups(const Profile& profile)
      : profile_(profile),
        shares_(profile.on_devices.size(), Share::whole),
        total_ns_(profile.tasks.size()) {
    for (const Execution& kernel : profile.on_devices) {
      const Task& task = profile.task_of(kernel);
      total_ns_[kernel.task] += static_cast<double>(kernel.interval.length_ns());
      if (task.instruction != no_id) instructions_[task.program].insert(task.instruction);
    }
  }

  std::vector<Share> find() && {
    std::vector<std::vector<std::size_t>> open(profile_.tracks.size());
    for (std::size_t index = 0; index < shares_.size(); ++index) {
      const Execution& kernel = profile_.on_devices[index];
      if (profile_.tracks[kernel.track].line != Line::stream) continue;
      std::vector<std::size_t>& group = open[kernel.track];
      if (!continues(group, kernel)) close(group);
      group.push_back(index);
    }
    for (std::vector<std::size_t>& group : open) close(group);
    return std::move(shares_);
  }

 private:
  Id task_at(std::size_t index) const { return profile_.on_devices[index].task; }

  /// Nothing separates the runs of a program of one instruction, but that its first kernel recurs.
  bool continues(std::span<const std::size_t> group, const Execution& kernel) {
    const Task& task = profile_.task_of(kernel);
    if (group.empty() || task.instruction == no_id ||
        profile_.tasks[task_at(group.front())].instruction != task.instruction)
      return false;
    return instructions_[task.program].size() > 1 || task_at(group.front()) != kernel.task;
  }

  void close(std::vector<std::size_t>& group) {
    if (group.size() > 1) {
      for (const std::size_t index : group) shares_[index] = Share::helper;
      shares_[*std::ranges::max_element(
          group, {}, [&](std::size_t index) { return total_ns_[task_at(index)]; })] = Share::main;
    }
    group.clear();
  }

  const Profile& profile_;
  std::vector<Share> shares_;
  std::vector<double> total_ns_;             // of each task
  std::map<Id, std::set<Id>> instructions_;  // of each program
};

}  // namespace

void settle(Profile& profile) {
  end_at_markers(profile);
  extend_runs(profile);
  drop_derived_lines(profile);
  for (Executions* executions :
       {&profile.on_cpu, &profile.on_devices, &profile.launches, &profile.marks}) {
    std::ranges::sort(*executions, {}, [](const Execution& each) {
      return std::tuple(start_then_longest(each), each.track, each.task, each.link);
    });
  }
}

std::map<std::size_t, std::int64_t> self_times(const Profile& profile,
                                               const Executions& executions) {
  std::map<std::size_t, std::int64_t> self_ns;
  if (std::ranges::none_of(profile.tasks, &Task::holds_others)) return self_ns;
  // A body may run on any thread, so what counts is the time in which the device did anything.
  using DeviceId = std::optional<std::int64_t>;
  std::map<DeviceId, timeline::Union> busy;
  for (const Execution& each : executions) {
    if (!profile.task_of(each).holds_others)
      busy[profile.tracks[each.track].device].add(each.interval);
  }
  std::map<DeviceId, std::vector<std::size_t>> open;
  for (std::size_t index = 0; index < executions.size(); ++index) {
    const Execution& each = executions[index];
    if (!profile.task_of(each).holds_others) continue;
    const DeviceId device = profile.tracks[each.track].device;
    std::vector<std::size_t>& outer = open[device];
    while (!outer.empty() && executions[outer.back()].interval.end_ns < each.interval.end_ns)
      outer.pop_back();
    const std::int64_t own_ns = self_ns[index] =
        each.interval.length_ns() - busy[device].length_within_ns(each.interval);
    if (!outer.empty())
      self_ns[outer.back()] = std::max<std::int64_t>(self_ns[outer.back()] - own_ns, 0);
    outer.push_back(index);
  }
  return self_ns;
}

std::vector<Share> shares_of_work(const Profile& profile) { return KernelGroups(profile).find(); }

}  // namespace perfhost::xla
