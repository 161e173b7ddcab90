#include "device.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "common/timeline/intervals.hpp"

namespace perfhost::pytorch {
namespace {

Id owner_of(const DeviceEvent& event, const HostCalls& host) {
  const Id launcher = host.by_correlation.find(event.correlation);
  // Some versions write the correlation as the External id, which is then another operator's.
  if (launcher != no_id || event.external_id == event.correlation) return launcher;
  const Id named = host.by_external_id.find(event.external_id);
  return named != no_id && host.calls[named].start_ns <= event.start_ns ? named : no_id;
}

/// The time of each kernel under each signature. By it a call's main kernel is chosen, which the
/// noise of single calls would make change from one to the next.
class KernelWeights {
 public:
  double& operator()(Id signature, Id kernel) {
    return weights_[(std::uint64_t{signature} << 32U) | kernel];
  }

 private:
  std::unordered_map<std::uint64_t, double> weights_;
};

double busy_time_ns(const Events& events) {
  std::map<std::int64_t, timeline::Union> busy;
  for (const DeviceEvent& event : events.device) {
    busy[events.streams[event.stream].device].add(
        {event.start_ns, event.start_ns + event.duration_ns});
  }
  double busy_ns = 0;
  for (const auto& [device, time] : busy) busy_ns += static_cast<double>(time.length_ns());
  return busy_ns;
}

/// Calls `keep(kernel)`, which gives its index from then on, for each kernel that is the first of
/// its operator's call or is on another device. The others go to `merge(main, kernel, is_heavier)`.
void group_by_owner(std::deque<DeviceCall>& kernels, const Events& events, const HostCalls& host,
                    auto keep, auto merge) {
  KernelWeights weight;
  for (const DeviceCall& kernel : kernels) {
    if (kernel.owner == no_id) continue;
    weight(host.calls[kernel.owner].work, kernel.name) += static_cast<double>(kernel.duration_ns);
  }
  std::vector<Id> main_of(host.calls.size(), no_id);
  for (DeviceCall& kernel : kernels) {
    if (kernel.owner == no_id) {
      keep(kernel);
    } else if (Id& main = main_of[kernel.owner]; main == no_id) {
      main = keep(kernel);
    } else if (events.streams[kernels[main].stream].device !=
               events.streams[kernel.stream].device) {
      kernels[main].carries_work = kernel.carries_work = false;
      keep(kernel);
    } else {
      const Id work = host.calls[kernel.owner].work;
      merge(main, kernel, weight(work, kernel.name) > weight(work, kernels[main].name));
    }
  }
}

void join_kernels(std::deque<DeviceCall>& kernels, const Events& events, const HostCalls& host) {
  Id kept = 0;
  const auto keep = [&](const DeviceCall& kernel) {
    kernels[kept] = kernel;
    return kept++;
  };
  group_by_owner(
      kernels, events, host, keep, [&](Id main, const DeviceCall& kernel, bool is_heavier) {
        DeviceCall& call = kernels[main];
        if (is_heavier) call.name = kernel.name;
        call.duration_ns = std::min(call.duration_ns + kernel.duration_ns, timeline::max_time_ns);
        ++call.kernels;
      });
  kernels.resize(kept);
}

/// Leaves the work of each operator's call with one of its kernels, so that it counts once.
void choose_main_kernels(std::deque<DeviceCall>& kernels, const Events& events,
                         const HostCalls& host) {
  Id next = 0;
  const auto keep = [&](const DeviceCall& /*kernel*/) { return next++; };
  group_by_owner(kernels, events, host, keep, [&](Id& main, DeviceCall& kernel, bool is_heavier) {
    kernel.carries_work = is_heavier && std::exchange(kernels[main].carries_work, false);
    if (is_heavier) main = next;
    ++next;
  });
}

}  // namespace

DeviceCalls attribute_device_events(Events& events, const HostCalls& host,
                                    Granularity granularity) {
  DeviceCalls result;
  if (events.device.empty()) return result;
  if (!std::ranges::is_sorted(events.device, {}, &DeviceEvent::start_ns)) {
    std::ranges::stable_sort(events.device, {}, &DeviceEvent::start_ns);
  }
  result.busy_ns = busy_time_ns(events);
  for (; !events.device.empty(); events.device.pop_front()) {
    const DeviceEvent& event = events.device.front();
    const auto duration_ns = static_cast<double>(event.duration_ns);
    const Id owner = owner_of(event, host);
    const Id launch = host.launches.find(event.correlation);
    result.calls.push_back({event.start_ns, event.duration_ns, event.line, owner, event.name,
                            event.stream, launch != no_id ? launch : owner});
    result.total_ns += duration_ns;
    if (owner == no_id) result.unattributed_ns += duration_ns;
  }
  if (granularity.joins_chains)
    (granularity.gives_spans ? choose_main_kernels : join_kernels)(result.calls, events, host);
  return result;
}

}  // namespace perfhost::pytorch
