#include "capture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <perfhost/error.hpp>
#include <perfhost/model/classify.hpp>
#include <unordered_map>
#include <utility>

#include "common/base/text.hpp"

namespace perfhost::pytorch {
namespace {

/// For the name of a launch or of what it ran.
bool copies_or_fills(std::string_view name) {
  return model::is_copy(name) || contains(name, "Memcpy") || contains(name, "Memset") ||
         name.starts_with("__amd_rocclr_fill");
}

/// vLLM and SGLang name the capture of a graph for 32 tokens `capture_32_DECODE`, or the like.
std::optional<std::int64_t> captured_batch(std::string_view annotation) {
  if (!consume(annotation, "capture_")) return std::nullopt;
  return to_int(consume_while(annotation, is_digit));
}

bool is_product(std::optional<model::Category> category) {
  return category == model::Category::matmul || category == model::Category::attention ||
         category == model::Category::convolution;
}

}  // namespace

Capture::Capture(std::string name, Events events)
    : name_(std::move(name)),
      events_(std::move(events)),
      host_(nest_host_events(events_, {.gives_spans = true})) {
  find_graphs();
  if (graphs_.empty()) {
    throw Error(fmt::format(
        "{} has no launch between a cudaStreamBeginCapture or hipStreamBeginCapture and its end; "
        "give the trace in which the program captures its graphs, recorded with record_shapes=True",
        in_quotes(name_)));
  }
  std::ranges::stable_sort(graphs_, {}, &Graph::batch);
}

void Capture::find_graphs() {
  const auto launches = [&](Id call) {
    return call != no_id &&
           events_.operator_of(host_.calls[call].outer).kind == model::SpanKind::launch;
  };
  std::optional<Graph> open;
  std::optional<std::int64_t> batch;
  std::int64_t batch_end_ns = 0;
  for (Id id = 0; id < host_.calls.size(); ++id) {
    const HostCall& each = host_.calls[id];
    const Signature& called = events_.signatures[each.outer];
    const std::string& name = called.op->name;
    if (const auto named = captured_batch(name)) {
      batch = named;
      batch_end_ns = each.start_ns + each.inclusive_ns;
    } else if (called.op->role != Role::runtime) {
      continue;
    } else if (contains(name, "StreamBeginCapture")) {
      open = Graph{each.start_ns <= batch_end_ns ? batch : std::nullopt};
    } else if (contains(name, "StreamEndCapture")) {
      if (open && !open->kernels.empty()) graphs_.push_back(std::move(*open));
      open.reset();
    } else if (open && launches(id) && !launches(each.parent) && !contains(name, "HostFunc")) {
      const std::string_view kernel =
          called.kernel != no_id ? std::string_view(events_.kernels[called.kernel].name) : "";
      (copies_or_fills(name) ? open->copies : open->kernels).push_back({each.caller, kernel});
    }
  }
}

// All that a nameless launch can be checked by. Libraries wrap their products in operators of any
// name, but PyTorch's own and Inductor's say what they run.
bool Capture::could_launch(Id call, const DeviceKernel& kernel) const {
  if (call == no_id) return true;
  const Operator& op = events_.operator_of(host_.calls[call].work);
  if (op.name.starts_with("triton_")) return kernel.name.starts_with(op.name);
  if (op.communicates || op.work_model == nullptr) return true;
  if (op.computes)
    return !kernel.communicates() && kernel.category != model::Category::normalization;
  return !is_product(kernel.category) || !op.is_aten();
}

// Branches of a graph may run in any order, so named kernels are paired in their order by name.
Capture::Fit Capture::fit(const Graph& graph, std::span<const DeviceKernel* const> kernels) const {
  const auto is_copy = [](const DeviceKernel* kernel) { return copies_or_fills(kernel->name); };
  const auto copies = static_cast<std::size_t>(std::ranges::count_if(kernels, is_copy));
  if (kernels.size() - copies != graph.kernels.size()) {
    return {.fault = fmt::format("the replay runs {}, but the capture launches {}",
                                 counted(kernels.size() - copies, "kernel"), graph.kernels.size())};
  }
  std::unordered_map<std::string_view, std::deque<Id>> waiting;
  for (const auto& [launcher, name] : graph.kernels) waiting[name].push_back(launcher);
  Fit found;
  std::size_t next_copy = 0;
  for (const DeviceKernel* kernel : kernels) {
    if (is_copy(kernel)) {
      found.calls.push_back(copies == graph.copies.size() ? graph.copies[next_copy++].call : no_id);
      continue;
    }
    const bool is_named = !waiting[kernel->name].empty();
    std::deque<Id>& launchers = waiting[is_named ? std::string_view(kernel->name) : ""];
    if (launchers.empty())
      return {.fault = fmt::format("the replay runs {}, which the capture does not launch as often",
                                   in_quotes(kernel->name, 60))};
    if (!is_named && !could_launch(launchers.front(), *kernel)) {
      return {.fault = fmt::format(
                  "the replay runs {} where the capture has {}", in_quotes(kernel->name, 60),
                  in_quotes(events_.operator_of(call(launchers.front()).work).name, 60))};
    }
    found.calls.push_back(launchers.front());
    launchers.pop_front();
  }
  return found;
}

bool Capture::have_same_work(const Fit& a, const Fit& b) const {
  const auto work_of = [&](Id id) { return id != no_id ? call(id).work : no_id; };
  return std::ranges::equal(a.calls, b.calls, {}, work_of, work_of);
}

// A server pads a step to the smallest batch that it has a graph for.
Capture::Fit Capture::fit(std::span<const DeviceKernel* const> kernels,
                          std::optional<std::int64_t> tokens) const {
  Fit best;
  const Graph* chosen = nullptr;
  for (const Graph& graph : graphs_) {
    if (chosen != nullptr && tokens && graph.batch != chosen->batch) break;
    Fit candidate = fit(graph, kernels);
    if (candidate.fault.empty() && graph.batch && tokens > graph.batch) {
      candidate = {.fault = fmt::format("the step has {} tokens, but the capture is for {}",
                                        *tokens, *graph.batch)};
    }
    if (chosen == nullptr) {
      if (candidate.fault.empty()) chosen = &graph;
      best = std::move(candidate);
    } else if (candidate.fault.empty() && !have_same_work(best, candidate)) {
      return {.fault = "several captured graphs have its kernels, with different shapes"};
    }
  }
  return best;
}

}  // namespace perfhost::pytorch
