#include "remarks.hpp"

#include <fmt/core.h>

#include <string>
#include <vector>

#include "common/base/text.hpp"
#include "common/present/readable.hpp"

namespace perfhost::pytorch {
namespace {

/// Of a total, the part that is worth a remark.
constexpr double notable_share = 0.05;

struct DeviceTime {
  double total_ns = 0;
  double before_steps_ns = 0;
  double after_steps_ns = 0;
  // Of the records whose op is `unattributed`:
  double replayed_ns = 0;
  double without_launch_ns = 0;
  double without_operator_ns = 0;
};

DeviceTime device_time_of(const Timeline& trace, const Events& events) {
  DeviceTime time;
  for (const DeviceCall& call : trace.device_calls) {
    const auto ns = static_cast<double>(call.duration_ns);
    time.total_ns += ns;
    if (call.step == timeline::before_steps) time.before_steps_ns += ns;
    if (call.step == timeline::after_steps) time.after_steps_ns += ns;
    // Earlier work has a remark of its own.
    if (!is_unattributed(call, trace, events) ||
        (call.step == timeline::before_steps && !trace.steps.empty()))
      continue;
    if (call.launch == no_id) {
      time.without_launch_ns += ns;
    } else {
      (trace.host.launches[call.launch].replays_graph ? time.replayed_ns
                                                      : time.without_operator_ns) += ns;
    }
  }
  return time;
}

void remark_on_unattributed(const DeviceTime& time, const OperatorRecords& records) {
  const double all_ns = time.replayed_ns + time.without_launch_ns + time.without_operator_ns;
  if (all_ns <= notable_share * time.total_ns) return;
  std::vector<std::string> causes;
  for (const auto& [ns, cause] : {std::pair{time.replayed_ns, "replayed from graphs"},
                                  {time.without_launch_ns, "with no launch in the trace"},
                                  {time.without_operator_ns, "launched outside any operator"}}) {
    const double pct = 100 * ns / time.total_ns;
    if (pct >= 0.5) causes.push_back(fmt::format("{:.0f}% {}", pct, cause));
  }
  records.note(
      fmt::format("{:.0f}% of the device time has no operator ({}){}", 100 * all_ns / time.total_ns,
                  join(causes),
                  time.replayed_ns > notable_share * time.total_ns ? "; see --companion" : ""),
      "unattributed");
}

void remark_on_steps(const Timeline& trace, const Events& events, const DeviceTime& device,
                     const OperatorRecords& records) {
  const auto note = [&](double ns, double total_ns, std::string_view what, std::string_view when) {
    if (ns <= notable_share * total_ns) return;
    records.note(
        fmt::format("{:.0f}% of the {} {}; steps leave it out", 100 * ns / total_ns, what, when));
  };
  if (!trace.devices.empty()) {
    note(device.before_steps_ns, device.total_ns, "device time",
         "was launched before the first step");
    note(device.after_steps_ns, device.total_ns, "device time", "comes after the last step");
    return;
  }
  double total_ns = 0;
  double outside_ns = 0;
  for (const HostCall& call : trace.host.calls) {
    if (is_mark(events.operator_of(call.outer).kind)) continue;
    total_ns += static_cast<double>(call.self_ns);
    if (trace.steps.of_host(call.start_ns) < 0) outside_ns += static_cast<double>(call.self_ns);
  }
  note(outside_ns, total_ns, "operators' time", "is outside the steps");
}

}  // namespace

void warn_of_gaps(const Timeline& trace, bool is_cut, const OperatorRecords& records) {
  if (trace.host.calls.empty() && trace.device_calls.empty() && !is_cut) {
    records.warn_at(0,
                    "the trace has no operators or kernels; check that the profiler's schedule "
                    "reached an active step");
  }
  if (trace.lacks_kernels) {
    records.warn_at(0,
                    "operators ran on a GPU but the trace has no kernels, so times are those of "
                    "launching; record with ProfilerActivity.CUDA");
  }
}

void check_replays(const ReplayCount& replays, const Setup& setup, const OperatorRecords& records) {
  const std::string name = in_quotes(setup.capture->name());
  if (replays.all == 0) {
    const std::string fault =
        fmt::format("the trace replays no graph, so the capture {} is of no use to it", name);
    if (setup.has_one_input) throw Error(fault + "; leave out --companion");
    records.warn_at(0, fault);
  } else if (replays.fitted == 0) {
    throw Error(fmt::format(
        "the capture {} does not fit: {}; give the capture of this model and batch size", name,
        replays.first_fault));
  } else if (replays.fitted < replays.all) {
    records.warn_at(
        0, fmt::format(
               "the capture {} fits only {} of {}, so the others have no shapes; in the first, {}",
               name, replays.fitted, counted(replays.all, "replay"), replays.first_fault));
  }
}

void explain_missing_work(const Timeline& trace, const Events& events,
                          const OperatorRecords& records) {
  double total_ns = 0;
  double experts_ns = 0;
  double lengths_ns = 0;
  for (const DeviceCall& call : trace.device_calls) {
    const auto ns = static_cast<double>(call.duration_ns);
    total_ns += ns;
    if (call.owner == no_id) continue;
    const HostCall& owner = trace.host.owner(call.owner);
    const Work& work = events.signatures[owner.work].work;
    if (work.needs<NeedsExperts>() != nullptr && !owner.delegates) experts_ns += ns;
    if (work.needs<NeedsLengths>() != nullptr && !work.is_known()) lengths_ns += ns;
  }
  if (experts_ns > notable_share * total_ns) {
    records.note(
        "the trace lacks the sizes of its experts; give them as in --moe "
        "top_k=4,inner=384,weights=mxfp4");
  }
  if (lengths_ns > notable_share * total_ns)
    records.note(
        "the work of attention is not counted where no step's annotation has the lengths of its "
        "sequences");
}

void explain_sums(const Timeline& trace, const Events& events, const OperatorRecords& records) {
  const DeviceTime time = device_time_of(trace, events);
  remark_on_unattributed(time, records);
  double busy_ns = 0;
  for (const auto& [number, device] : trace.devices) busy_ns += static_cast<double>(device.busy_ns);
  if (time.total_ns > (1 + notable_share) * busy_ns) {
    records.note(fmt::format("streams overlap: kernels add up to {}, in {} of busy device",
                             present::in_ms(timeline::to_ms(time.total_ns)),
                             present::in_ms(timeline::to_ms(busy_ns))),
                 "overlap");
  }
  if (!trace.steps.empty()) remark_on_steps(trace, events, time, records);
}

}  // namespace perfhost::pytorch
