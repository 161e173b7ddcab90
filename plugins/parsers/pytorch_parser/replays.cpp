#include "replays.hpp"

#include <map>
#include <unordered_map>
#include <vector>

namespace perfhost::pytorch {
namespace {

/// A captured call as one of the trace's own, in the serving step of a launch.
HostCall adopt(HostCall call, const Launch& launch, Events& events, const Capture& capture) {
  for (Id* signature : {&call.outer, &call.inner, &call.work}) {
    *signature = events.signatures.intern({"captured", key_bytes(*signature)},
                                          [&] { return capture.signature(*signature); });
  }
  if (launch.batch != no_id && events.signatures[call.work].work.needs<NeedsLengths>() != nullptr)
    call.work = events.complete(call.work, launch.batch);
  return call;
}

}  // namespace

ReplayCount attribute_replays(LongList<DeviceCall>& calls, Events& events, HostCalls& host,
                              const Capture& capture) {
  std::map<Id, std::vector<DeviceCall*>> by_launch;
  for (DeviceCall& call : calls) {
    if (call.launch != no_id && host.launches[call.launch].replays_graph)
      by_launch[call.launch].push_back(&call);
  }
  ReplayCount count{by_launch.size()};
  for (const auto& [id, replayed] : by_launch) {
    const Launch& launch = host.launches[id];
    std::vector<const DeviceKernel*> kernels;
    for (const DeviceCall* call : replayed) kernels.push_back(&events.kernels[call->kernel]);
    std::optional<std::int64_t> tokens;
    if (launch.batch != no_id) tokens = events.operator_of(launch.batch).batch->tokens();
    const Capture::Fit fit = capture.fit(kernels, tokens);
    if (count.first_fault.empty()) count.first_fault = fit.fault;
    if (fit.fault.empty()) ++count.fitted;

    std::unordered_map<Id, Id> owners{{no_id, no_id}};
    for (std::size_t i = 0; i < fit.calls.size(); ++i) {
      const auto [owner, is_new] =
          owners.try_emplace(fit.calls[i], static_cast<Id>(host.owner_count()));
      if (is_new)
        host.captured.push_back(adopt(capture.call(fit.calls[i]), launch, events, capture));
      replayed[i]->owner = owner->second;
    }
  }
  return count;
}

}  // namespace perfhost::pytorch
