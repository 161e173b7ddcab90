#include "device.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <vector>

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
  std::map<std::int64_t, std::int64_t> busy_until;
  double busy_ns = 0;
  for (const DeviceEvent& event : events.device) {
    const std::int64_t device = events.streams[event.stream].device;
    std::int64_t& until_ns = busy_until.try_emplace(device, event.start_ns).first->second;
    const std::int64_t from_ns = std::max(until_ns, event.start_ns);
    until_ns = std::max(until_ns, event.start_ns + event.duration_ns);
    busy_ns += static_cast<double>(until_ns - from_ns);
  }
  return busy_ns;
}

void join_kernels(std::deque<DeviceCall>& kernels, const Events& events, const HostCalls& host) {
  KernelWeights weight;
  for (const DeviceCall& kernel : kernels) {
    if (kernel.owner == no_id) continue;
    weight(host.calls[kernel.owner].work, kernel.name) += kernel.duration_ns;
  }
  std::vector<Id> first_of(host.calls.size(), no_id);
  Id kept = 0;
  for (DeviceCall kernel : kernels) {
    if (kernel.owner != no_id && first_of[kernel.owner] != no_id) {
      DeviceCall& call = kernels[first_of[kernel.owner]];
      if (events.streams[call.stream].device == events.streams[kernel.stream].device) {
        const Id work = host.calls[kernel.owner].work;
        if (weight(work, kernel.name) > weight(work, call.name)) call.name = kernel.name;
        call.duration_ns += kernel.duration_ns;
        ++call.kernels;
        continue;
      }
      call.is_whole = kernel.is_whole = false;
    } else if (kernel.owner != no_id) {
      first_of[kernel.owner] = kept;
    }
    kernels[kept++] = kernel;
  }
  kernels.resize(kept);
}

}  // namespace

DeviceCalls attribute_device_events(Events& events, const HostCalls& host, bool joins) {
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
    result.calls.push_back(
        {event.start_ns, duration_ns, event.line, owner, event.name, event.stream});
    result.total_ns += duration_ns;
    if (owner == no_id) result.unattributed_ns += duration_ns;
  }
  if (joins) join_kernels(result.calls, events, host);
  return result;
}

}  // namespace perfhost::pytorch
