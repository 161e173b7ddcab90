#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <perfhost/model/classify.hpp>

#include "../step_rule.hpp"
#include "common/base/text.hpp"
#include "common/present/readable.hpp"
#include "common/timeline/host_lane.hpp"
#include "common/timeline/job.hpp"

namespace perfhost::advisor {
namespace {

using present::duration;
using timeline::Event;
using timeline::SpanFacts;
using timeline::SpanKind;

/// "8.00 ms of a step of 10.0 ms (80%)"
std::string of_step(double ms, const StepView& view) {
  const bool is_whole = view.count == 1 && view.steps.all().front().name.empty();
  return fmt::format("{} of {} {} ({:.0f}%)", duration(ms), is_whole ? "the recorded" : "a step of",
                     duration(view.step_ms()), 100 * ms / view.step_ms());
}

/// The time in which the host loads data and nothing else runs.
std::int64_t idle_loading_ns(const StepView& view) {
  const timeline::Union loading = data_loading(view.recording);
  if (view.recording.is_cpu) return loading.length_within_ns(view.window);
  std::int64_t ns = 0;
  for (const timeline::Interval& piece : overlapping(loading.pieces(), view.window))
    ns += view.time.within(clipped(piece, view.window)).idle_ns;
  return ns;
}

bool has_host_span(const StepView& view, std::string_view part) {
  return std::ranges::any_of(view.recording.facts, [&](const SpanFacts& facts) {
    return facts.impl.empty() && contains(facts.label(), part);
  });
}

bool serves_with_vllm(const StepView& view) { return has_host_span(view, "vllm::"); }
bool serves_with_sglang(const StepView& view) {
  return has_host_span(view, "sglang::") || has_host_span(view, "step[");
}

timeline::Change without_work(const StepView& view, auto is_gone) {
  return {.work_factor = [&view, is_gone](Id work) {
    return is_gone(view.recording.facts_of(view.recording.work[work])) ? 0.0 : 1.0;
  }};
}

std::string host_places(const StepView& view, double idle_ms) {
  constexpr double notable_share = 0.1;
  std::vector<std::string> places;
  for (const auto& [times, kind] :
       {std::pair{&view.parts.host.ranges, ""}, {&view.parts.host.operators, "the operator "}}) {
    timeline::TimeByName::Entry largest;
    for (const auto& [name, ns] : times->all()) {
      if (ns > largest.ns && !name.starts_with("enumerate(Data")) largest = {name, ns};
    }
    if (view.per_step_ms(largest.ns) >= notable_share * idle_ms)
      places.push_back(fmt::format("{} in {}{}", duration(view.per_step_ms(largest.ns)), kind,
                                   in_quotes(largest.name, 70)));
  }
  return places.empty()
             ? ""
             : fmt::format(" While the device waits, the host spends {}.", join(places, ", and "));
}

std::string host_remedy(const StepView& view, double launches, double idle_ms) {
  // Python and dispatch take some tens of microseconds for a kernel, and not more.
  constexpr double max_ms_per_launch = 0.5;
  if (idle_ms > max_ms_per_launch * launches) {
    return "That is too long to be the cost of launching. Find what the host does then, and move "
           "it "
           "out of the step or to another thread. Named ranges (record_function, NVTX) or Python "
           "stacks in the trace show it.";
  }
  if (has_host_span(view, "GraphLaunch"))
    return "Part of the step is replayed from graphs already. Capture the rest too, or raise the "
           "batch size.";
  if (serves_with_vllm(view))
    return "Let vLLM replay graphs: leave out --enforce-eager, and have cudagraph_capture_sizes "
           "reach this step's tokens.";
  if (serves_with_sglang(view))
    return "Let SGLang replay graphs: leave out --disable-cuda-graph, and have --cuda-graph-max-bs "
           "reach this batch.";
  if (view.recording.library == "pytorch")
    return "Replay the launches as a graph, with torch.compile(mode=\"reduce-overhead\"), or raise "
           "the batch size.";
  return view.recording.library == "onnxruntime"
             ? "Replay the launches as a graph, with the provider option enable_cuda_graph, or "
               "raise the batch size."
             : "Replay the launches as a CUDA or HIP graph, or give each more work.";
}

/// "'aten::item' in 'Loss_0'": the outermost operator around a call, and the range around that.
std::string caller_of(const Event& call, const timeline::Recording& recording) {
  constexpr int max_depth = 1024;
  const Event* outer = &call;
  const Event* around = recording.launch_of(call);
  for (int depth = 0; around != nullptr && around->kind == SpanKind::op && depth < max_depth;
       ++depth)
    around = recording.launch_of(*(outer = around));
  const std::string name = in_quotes(recording.facts_of(*outer).label(), 70);
  return around != nullptr && around->kind != SpanKind::step
             ? name + " in " + in_quotes(recording.facts_of(*around).label(), 70)
             : name;
}

std::string communication_remedy(const StepView& view, std::string_view op) {
  if (serves_with_vllm(view) || serves_with_sglang(view))
    return "Try a smaller tensor-parallel size with more replicas, if the model fits.";
  if (view.recording.library != "pytorch")
    return "Start it earlier, on a stream of its own, or send less.";
  if (op == model::op::all_reduce) {
    return "For gradients under DistributedDataParallel, try a smaller bucket_cap_mb so that they "
           "start earlier, bf16_compress_hook "
           "to send less, or no_sync() over several batches. Elsewhere, pass async_op=True and "
           "compute meanwhile.";
  }
  if (op == model::op::all_gather || op == model::op::reduce_scatter)
    return "Under FSDP, try forward_prefetch=True, or a larger batch on each rank. Elsewhere, pass "
           "async_op=True and compute meanwhile.";
  return "Pass async_op=True and compute meanwhile, or send less.";
}

}  // namespace

std::optional<StepFinding> data_loader(const StepView& view) {
  constexpr double min_share = 0.05;
  const double ms = view.per_step_ms(idle_loading_ns(view));
  if (ms <= min_share * view.step_ms()) return std::nullopt;
  const bool has_workers = has_host_span(view, "_MultiProcessingDataLoaderIter");
  const bool has_none = has_host_span(view, "_SingleProcessDataLoaderIter");
  return StepFinding{
      ms, view.gain_ms({.has_loader = false}),
      fmt::format("For {} the host is in the DataLoader{}.{}", of_step(ms, view),
                  view.recording.is_cpu ? "" : " and the device is idle",
                  has_workers == has_none ? ""
                  : has_none              ? " It loads in the main process."
                                          : " Its workers do not keep up."),
      has_workers && !has_none
          ? "Raise num_workers if there are idle cores, and set persistent_workers=True; else make "
            "each sample cheaper to load."
          : fmt::format("Load ahead, in other processes: DataLoader(..., num_workers=4{}).",
                        view.recording.is_cpu ? "" : ", pin_memory=True")};
}

std::optional<StepFinding> host_bound(const StepView& view) {
  constexpr double min_share = 0.15;
  if (view.recording.is_cpu) return std::nullopt;
  const double ms = view.per_step_ms(view.parts.idle_host_ns - view.parts.host.blocked_ns -
                                     idle_loading_ns(view));
  if (ms <= min_share * view.step_ms()) return std::nullopt;
  const auto in_window = std::ranges::count_if(
      view.device.work, [&](Id work) { return view.holds(view.recording.work[work]); });
  const double launches = static_cast<double>(in_window) / static_cast<double>(view.count);
  return StepFinding{
      ms, view.gain_ms({.host_factor = 0}),
      fmt::format("The device waits for the host to launch work for {}, in which it runs {}.{} A "
                  "profiler slows the host, so the wait is shorter without it.",
                  of_step(ms, view),
                  counted(static_cast<std::size_t>(std::llround(launches)), "kernel"),
                  host_places(view, ms)),
      host_remedy(view, launches, ms)};
}

// The host must wait somewhere in a step that the device limits. It costs only if the device then
// runs dry.
std::optional<StepFinding> blocking_sync(const StepView& view) {
  if (view.recording.is_cpu || view.replay == nullptr) return std::nullopt;
  timeline::TimeByName callers;
  std::int64_t blocked_ns = 0;
  for (const timeline::LaneCall& call : host_lane(view.recording, view.steps)) {
    using enum timeline::LaneCall::Kind;
    const Event& event = view.recording.host[call.event];
    if (!call.is_in_operator || !view.holds(event) || call.kind == launch ||
        call.kind == batch_launch || call.kind == stream_wait)
      continue;
    callers.add(caller_of(event, view.recording), call.interval.length_ns());
    blocked_ns += call.interval.length_ns();
  }
  const double gain_ms = *view.gain_ms({.has_blocking = false});
  if (blocked_ns == 0 || gain_ms <= 0) return std::nullopt;
  const auto [caller, caller_ns] = callers.largest();
  const bool reads_value = std::ranges::any_of(
      std::array{"item", "nonzero", "scalar", "index", "masked_select", "unique"},
      [name = cut(caller, ' ').before](const char* part) { return contains(name, part); });
  return StepFinding{
      gain_ms, gain_ms,
      fmt::format("Operators make the host wait for the device for {}, {} of that in {}. Meanwhile "
                  "it queues nothing, so the device runs dry afterwards.",
                  duration(view.per_step_ms(blocked_ns)), duration(view.per_step_ms(caller_ns)),
                  caller),
      reads_value
          ? "Keep the value on the device: add it up there, and call .item() once in many steps. "
            "An `if` on a tensor, and indexing by a mask, block too."
          : "Copy without blocking: pin the memory (pin_memory=True) and pass non_blocking=True to "
            ".to(). Keep results on the device until they are needed."};
}

std::optional<StepFinding> exposed_communication(const StepView& view) {
  constexpr double min_share = 0.1;
  const double ms = view.per_step_ms(view.parts.exposed_comm_ns);
  if (ms <= min_share * view.step_ms()) return std::nullopt;
  const auto communicates = [](const SpanFacts& facts) {
    return facts.activity == timeline::Activity::communication;
  };
  timeline::TimeByName kinds;
  for (const Id index : view.device.work) {
    const Event& work = view.recording.work[index];
    if (communicates(view.recording.facts_of(work)))
      kinds.add(collective_op(view.recording.facts_of(work)),
                clipped(work.interval, view.window).length_ns());
  }
  const auto [op, op_ns] = kinds.largest();
  const bool is_pipelined =
      kinds.all().contains(model::op::send) || kinds.all().contains(model::op::recv);
  return StepFinding{ms,
                     is_pipelined ? std::nullopt : view.gain_ms(without_work(view, communicates)),
                     fmt::format("Communication runs with no computing beside it for {}. Hidden or "
                                 "not, {} takes {}. That includes any waiting for other "
                                 "ranks, which `perfhost run ranks` tells from transfer.",
                                 of_step(ms, view), op, duration(view.per_step_ms(op_ns))),
                     communication_remedy(view, op)};
}

std::optional<StepFinding> host_transfer(const StepView& view) {
  constexpr double min_share = 0.05;
  const auto crosses = [](const SpanFacts& facts) {
    return facts.op == model::op::transfer && model::is_host_transfer(facts.impl);
  };
  timeline::Union transfers, others;
  timeline::TimeByName kinds;
  for (const Id index : view.device.work) {
    const Event& work = view.recording.work[index];
    const SpanFacts& facts = view.recording.facts_of(work);
    (crosses(facts) ? transfers : others).add(work.interval);
    if (crosses(facts)) kinds.add(facts.impl, clipped(work.interval, view.window).length_ns());
  }
  const double ms = view.per_step_ms(transfers.length_outside_ns(others, view.window));
  if (ms <= min_share * view.step_ms()) return std::nullopt;
  const auto [kind, kind_ns] = kinds.largest();
  const std::string lower = to_lower(kind);
  const bool goes_to_host = contains(lower, "dtoh") || contains(lower, "d2h") ||
                            contains(lower, "tohost") || contains(lower, "to_host");
  return StepFinding{
      ms, view.gain_ms(without_work(view, crosses)),
      fmt::format("The device only copies to or from the host for {}. {} takes {}.",
                  of_step(ms, view), in_quotes(kind, 70), duration(view.per_step_ms(kind_ns))),
      view.recording.library != "pytorch" ? "Keep the tensors on the device, or copy them from "
                                            "pinned memory on a stream of their own."
      : goes_to_host ? "Keep results on the device, or reduce them there before .cpu()."
      : contains(kind, "Pinned")
          ? "Copy the next batch on a torch.cuda.Stream of its own while this one computes, or "
            "send a narrower type and convert it on the device."
          : "Pin the memory, with DataLoader(..., pin_memory=True), and copy with .to(device, "
            "non_blocking=True)."};
}

}  // namespace perfhost::advisor
