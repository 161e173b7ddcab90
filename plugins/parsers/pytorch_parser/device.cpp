#include "device.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

#include "common/base/sorting.hpp"
#include "common/timeline/intervals.hpp"

namespace perfhost::pytorch {
namespace {

/// Where the trace lacks the runtime's call, the operator that the event names stands in for it.
Id launch_of(const DeviceEvent& event, HostCalls& host) {
  const Id launch = host.by_correlation.find(event.correlation);
  // Some versions write the correlation as the External id, which is then another operator's.
  if (event.external_id == event.correlation) return launch;
  if (launch != no_id && host.launches[launch].owner != no_id) return launch;
  const Id named = host.by_external_id.find(event.external_id);
  if (named == no_id || host.calls[named].start_ns > event.start_ns) return launch;
  const HostCall& call = host.calls[named];
  Launch stand_in = launch != no_id ? host.launches[launch]
                                    : Launch{call.start_ns, no_id, named, no_id, no_id, false};
  stand_in.owner = named;
  stand_in.context = call.context;
  host.launches.push_back(stand_in);
  return static_cast<Id>(host.launches.size() - 1);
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

/// Calls `keep(kernel)`, which gives its index from then on, for each kernel that is the first of
/// its operator's call or is on another device. The others go to `merge(main, kernel, is_heavier)`.
void group_by_owner(LongList<DeviceCall>& kernels, const Events& events, const HostCalls& host,
                    auto keep, auto merge) {
  const auto stands_alone = [&](const DeviceCall& call) {
    const DeviceKernel& kernel = events.kernels[call.kernel];
    return call.owner == no_id || kernel.communicates() || kernel.transfers();
  };
  KernelWeights weight;
  for (const DeviceCall& kernel : kernels) {
    if (stands_alone(kernel)) continue;
    weight(host.owner(kernel.owner).work, kernel.kernel) += static_cast<double>(kernel.duration_ns);
  }
  std::vector<Id> main_of(host.owner_count(), no_id);
  for (DeviceCall& kernel : kernels) {
    if (stands_alone(kernel)) {
      keep(kernel);
    } else if (Id& main = main_of[kernel.owner]; main == no_id) {
      main = keep(kernel);
    } else if (events.streams[kernels[main].stream].device !=
               events.streams[kernel.stream].device) {
      kernels[main].carries_work = kernel.carries_work = false;
      keep(kernel);
    } else {
      const Id work = host.owner(kernel.owner).work;
      merge(main, kernel, weight(work, kernel.kernel) > weight(work, kernels[main].kernel));
    }
  }
}

void join_kernels(LongList<DeviceCall>& kernels, const Events& events, const HostCalls& host) {
  Id kept = 0;
  const auto keep = [&](const DeviceCall& kernel) {
    kernels[kept] = kernel;
    return kept++;
  };
  group_by_owner(
      kernels, events, host, keep, [&](Id main, const DeviceCall& kernel, bool is_heavier) {
        DeviceCall& call = kernels[main];
        if (is_heavier) call.kernel = kernel.kernel;
        call.duration_ns = std::min(call.duration_ns + kernel.duration_ns, timeline::max_time_ns);
        ++call.kernels;
      });
  kernels.resize(kept);
}

/// Leaves the work of each operator's call with one of its kernels, so that it counts once.
void choose_main_kernels(LongList<DeviceCall>& kernels, const Events& events,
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

LongList<DeviceCall> attribute_device_events(Events& events, HostCalls& host) {
  sort_runs(events.device, &DeviceEvent::start_ns);
  LongList<DeviceCall> calls;
  for (; !events.device.empty(); events.device.pop_front()) {
    const DeviceEvent& event = events.device.front();
    const Id launch = launch_of(event, host);
    Id owner = launch != no_id ? host.launches[launch].owner : no_id;
    if (owner != no_id) host.calls[owner].launches = true;
    if (launch != no_id && host.launches[launch].replays_graph) owner = no_id;
    calls.push_back(
        {event.start_ns, event.duration_ns, event.line, event.kernel, event.stream, launch, owner});
  }
  return calls;
}

void group_by_operator(LongList<DeviceCall>& calls, const Events& events, const HostCalls& host,
                       Granularity granularity) {
  if (!granularity.joins_chains || calls.empty()) return;
  (granularity.gives_spans ? choose_main_kernels : join_kernels)(calls, events, host);
}

}  // namespace perfhost::pytorch
