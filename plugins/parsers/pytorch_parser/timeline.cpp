#include "timeline.hpp"

#include <algorithm>

namespace perfhost::pytorch {
namespace {

timeline::Interval run_of(const DeviceCall& call) {
  return {call.start_ns, call.start_ns + call.duration_ns};
}

timeline::Steps find_steps(const Events& events, const HostCalls& host,
                           const LongList<DeviceCall>& device_calls) {
  std::vector<std::int64_t> operator_starts_ns;
  for (const HostCall& call : host.calls) {
    if (events.operator_of(call.outer).role == Role::op)
      operator_starts_ns.push_back(call.start_ns);
  }
  std::vector<timeline::DeviceWork> work;
  work.reserve(device_calls.size());
  for (const DeviceCall& call : device_calls) {
    work.push_back({run_of(call), std::nullopt, call.stream});
    if (call.launch != no_id) work.back().launch_ns = host.launches[call.launch].start_ns;
  }
  return {host.marks, operator_starts_ns, work};
}

}  // namespace

Timeline::Timeline(Events& events, Granularity granularity, bool is_cut, const Capture* capture)
    : host(nest_host_events(events, granularity)),
      device_calls(attribute_device_events(events, host)) {
  if (capture != nullptr) replays = attribute_replays(device_calls, events, host, *capture);
  if (!is_cut && !host.marks.empty()) steps = find_steps(events, host, device_calls);
  std::map<std::int64_t, timeline::Union> busy;
  for (std::size_t index = 0; DeviceCall & call : device_calls) {
    if (!steps.empty()) call.step = steps.of_work(index++);
    busy[events.streams[call.stream].device].add(run_of(call));
  }
  for (const auto& [number, time] : busy) {
    Device& device = devices[number];
    device.busy_ns = time.length_ns();
    for (const timeline::Step& step : steps.all()) {
      device.busy_ns_by_step.push_back(time.length_within_ns(step.interval));
    }
  }
  group_by_operator(device_calls, events, host, granularity);
  lacks_kernels = devices.empty() && std::ranges::any_of(host.calls, [&](const HostCall& call) {
                    return events.operator_of(call.inner).needs_gpu;
                  });
}

}  // namespace perfhost::pytorch
