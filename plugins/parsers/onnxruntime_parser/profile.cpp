#include "profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/model/operations.hpp>
#include <tuple>

#include "common/base/text.hpp"
#include "common/timeline/nesting.hpp"

namespace perfhost::onnxruntime {
namespace {

using trace::no_id;
using trace::to_ms;

constexpr std::string_view node_suffix = "_kernel_time";
/// Profiler::max_num_events_ in onnxruntime/core/common/profiler.h.
constexpr std::int64_t event_limit = 1'000'000;

bool is_one_of(std::string_view provider, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](auto name) { return provider.starts_with(name); });
}

/// A node of such a provider only starts its work.
bool is_gpu(std::string_view provider) {
  return is_one_of(provider,
                   {"CUDA", "ROCM", "Tensorrt", "NvTensorRT", "MIGraphX", "Dml", "WebGpu", "Js"});
}

/// Other providers may run on anything.
bool is_cpu(std::string_view provider) {
  return provider.empty() || is_one_of(provider, {"CPU", "Dnnl", "Xnnpack", "ACL", "ArmNN"});
}

}  // namespace

Profile::Profile(const Options& options)
    : wants_nodes_(std::ranges::count(options.events, "exec") > 0),
      wants_setup_(std::ranges::count(options.events, "create") > 0),
      keeps_unfinished_(options.keep_unfinished) {}

void Profile::add(const trace::Event& event, NodeRecords& records) {
  ++event_count_;
  const std::string_view name = event.name;
  const bool is_node = name.ends_with(node_suffix);
  if (is_node || event.category == "Kernel") {
    if (!wants_nodes_) return records.skip("execution");
    is_node ? add_node(event, name.substr(0, name.size() - node_suffix.size())) : add_kernel(event);
  } else if (name == "model_run") {
    runs_.push_back({event.start_ns, event.start_ns + event.duration_ns});
    threads_[thread_of(event)].push_back(runs_.back());
    records.skip("run");
  } else if (name.starts_with("model_loading") || name == "session_initialization") {
    wants_setup_ ? add_setup(event) : records.skip("creation");
  } else {
    records.skip("span that is no work");
  }
}

void Profile::add_node(const trace::Event& event, std::string_view name) {
  const auto& arguments = event.arguments;
  const std::string_view index =
      arguments[arguments[node_index].empty() ? graph_index : node_index];
  const auto describe = [&] {
    NodeKernel kernel = describe_node(arguments[op_name], arguments[inputs], arguments[outputs]);
    kernel.name = name;
    kernel.impl = arguments[provider];
    kernel.node_index = trace::to_whole(index);
    return kernel;
  };
  const Id node = nodes_.find_or_add(
      {name, index, arguments[op_name], arguments[provider], arguments[inputs], arguments[outputs]},
      describe);
  last_node_ = executions_.size();
  executions_.push_back({event.start_ns, event.duration_ns, event.line, node, thread_of(event)});
}

void Profile::add_setup(const trace::Event& event) {
  const Id node = nodes_.find_or_add(event.name, [&] {
    NodeKernel kernel;
    kernel.event = "create";
    kernel.op = kernel.native_op = event.name;
    return kernel;
  });
  executions_.push_back({event.start_ns, event.duration_ns, event.line, node, thread_of(event)});
}

// The kernels of a node follow it in the file, and name it.
void Profile::add_kernel(const trace::Event& event) {
  std::string_view parent = event.arguments[parent_name];
  const bool is_attributed = last_node_ &&
                             consume(parent, nodes_[executions_[*last_node_].node].name) &&
                             parent == node_suffix;
  if (!is_attributed) executions_.push_back({event.start_ns, 0, event.line, no_id, no_id});
  Id& launch_id = (is_attributed ? executions_[*last_node_] : executions_.back()).launch;
  if (launch_id == no_id) {
    launch_id = static_cast<Id>(launches_.size());
    launches_.push_back({event.start_ns, event.line});
  }
  Launch& launch = launches_[launch_id];
  launch.duration_ns += static_cast<double>(event.duration_ns);
  if (event.duration_ns <= launch.longest_ns) return;
  launch.longest_ns = event.duration_ns;
  launch.longest = kernel_names_.find_or_add(event.name, [&] { return std::string(event.name); });
}

Id Profile::thread_of(const trace::Event& event) {
  return threads_.find_or_add({event.process, event.thread}, [] { return std::vector<Run>(); });
}

// Loop, If and Scan contain the nodes of their bodies.
void Profile::subtract_nested_nodes() {
  // A node that took under a microsecond shares its start with the next, and stays before it.
  const auto order = [](const Execution& execution) {
    return std::tuple(execution.start_ns, execution.duration_ns > 0, -execution.duration_ns);
  };
  if (!std::ranges::is_sorted(executions_, {}, order)) {
    std::ranges::stable_sort(executions_, {}, order);
  }
  using Nest = trace::Nest<Execution*>;
  std::vector<Nest> nests(threads_.size());
  const auto close = [](Execution* execution, std::int64_t self_ns) {
    execution->duration_ns = self_ns;
  };
  for (Execution& execution : executions_) {
    if (execution.node == no_id || nodes_[execution.node].event != "exec") continue;
    nests[execution.thread].enter(
        execution.start_ns, execution.start_ns + execution.duration_ns, 0,
        [&](Execution** /*parent*/) { return &execution; }, close);
  }
  for (Nest& nest : nests) nest.close_all(close);
}

void Profile::sort_runs() {
  const auto sort = [](std::vector<Run>& runs) {
    std::ranges::sort(runs, {}, &Run::start_ns);
    for (std::size_t i = 1; i < runs.size(); ++i) {
      runs[i].end_ns = std::max(runs[i].end_ns, runs[i - 1].end_ns);
    }
  };
  sort(runs_);
  for (Id thread = 0; thread < threads_.size(); ++thread) sort(threads_[thread]);
}

// A thread that starts no runs of its own works for those of others.
bool Profile::is_finished(const Execution& execution) const {
  if (runs_.empty()) return true;
  if (execution.node != no_id && nodes_[execution.node].event != "exec") return true;
  const bool has_own = execution.thread != no_id && !threads_[execution.thread].empty();
  const std::vector<Run>& runs = has_own ? threads_[execution.thread] : runs_;
  const auto later = std::ranges::upper_bound(runs, execution.start_ns, {}, &Run::start_ns);
  return later != runs.begin() && execution.start_ns <= (later - 1)->end_ns + trace::rounding_ns;
}

NodeKernel Profile::kernel_of(const Execution& execution, bool on_device,
                              const trace::Ending& ending) const {
  NodeKernel kernel = execution.node != no_id ? nodes_[execution.node] : NodeKernel();
  kernel.library = "onnxruntime";
  if (on_device) {
    kernel.scope = "device";
    kernel.engine = "gpu";
    kernel.impl = kernel_names_[launches_[execution.launch].longest];
    if (execution.node == no_id) {
      kernel.op = model::op::unattributed;
      kernel.name = kernel.impl;
    }
  } else {
    if (!launches_.empty()) kernel.scope = "host";
    if (is_cpu(kernel.impl) || is_gpu(kernel.impl)) kernel.engine = "cpu";
    if (is_gpu(kernel.impl)) kernel.shape.clear();
  }
  if (!is_finished(execution)) {
    kernel.scope = kernel.scope.empty() ? "unfinished" : "unfinished/" + kernel.scope;
  } else if (!runs_.empty() && kernel.event == "exec") {
    kernel.iterations = static_cast<std::int64_t>(runs_.size());
  }
  kernel.scope = ending.scope(kernel.scope);
  return kernel;
}

void Profile::emit(const trace::Ending& ending, NodeRecords& records) {
  subtract_nested_nodes();
  sort_runs();
  trace::RecordWriter writer(records);
  std::int64_t unfinished = 0;
  for (const Execution& execution : executions_) {
    const bool finished = is_finished(execution);
    unfinished += finished ? 0 : 1;
    if (!finished && !keeps_unfinished_) continue;
    if (execution.node != no_id) {
      writer.add({execution.node, Id{finished}},
                 [&] { return kernel_of(execution, false, ending); },
                 {to_ms(execution.duration_ns), to_ms(execution.start_ns), execution.line});
    }
    if (execution.launch != no_id) {
      const Launch& launch = launches_[execution.launch];
      writer.add({execution.node, Id{finished}, launch.longest},
                 [&] { return kernel_of(execution, true, ending); },
                 {to_ms(launch.duration_ns), to_ms(launch.start_ns), launch.line});
    }
  }
  remark(unfinished, records);
}

void Profile::remark(std::int64_t unfinished, NodeRecords& records) const {
  if (unfinished > 0 && !keeps_unfinished_) {
    records.skip("unfinished run", unfinished);
    records.warn_at(0, fmt::format("left out {} of an unfinished run; the option "
                                   "keep_unfinished gives such events a scope of their own",
                                   counted(unfinished, "event")));
  }
  if (event_count_ >= event_limit) {
    records.warn_at(0, "ONNX Runtime stops recording at 1000000 events, so later runs are missing");
  }
  if (!wants_nodes_) return;
  if (!last_node_) {
    records.warn_at(0, "the profile has no nodes; run the session before ending the profiling");
  } else if (runs_.empty()) {
    records.warn_at(0, "the profile has no finished run, so the number of runs is unknown");
  }
  bool uses_gpu = false;
  bool lacks_weights = false;
  for (Id id = 0; id < nodes_.size(); ++id) {
    const NodeKernel& node = nodes_[id];
    uses_gpu |= is_gpu(node.impl);
    lacks_weights |=
        model::is_convolution(node.op) && node.wei_dtype.empty() && !node.input_dims.empty();
  }
  if (uses_gpu && launches_.empty()) {
    records.warn_at(0,
                    "nodes ran on a GPU but the profile has no kernels, so times are those of "
                    "launching; use a build of ONNX Runtime with GPU profiling");
  }
  if (lacks_weights) {
    records.note(
        "some convolutions list no weights, so their work is unknown; record with the session "
        "setting session.disable_prepacking = 1");
  }
}

}  // namespace perfhost::onnxruntime
