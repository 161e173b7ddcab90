#include "profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/model/operations.hpp>
#include <tuple>

#include "common/base/record_writer.hpp"
#include "common/base/text.hpp"
#include "common/timeline/nesting.hpp"

namespace perfhost::onnxruntime {
namespace {

using timeline::to_ms;

constexpr std::string_view node_suffix = "_kernel_time";
constexpr std::string_view run_name = "model_run";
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
      keeps_unfinished_(options.keep_unfinished),
      gives_spans_(options.spans) {}

void Profile::add(const trace::Event& event, NodeRecords& records) {
  ++event_count_;
  const std::string_view name = event.name;
  const bool is_node = name.ends_with(node_suffix);
  if (is_node || event.category == "Kernel") {
    if (!wants_nodes_) return records.skip("execution");
    is_node ? add_node(event, name.substr(0, name.size() - node_suffix.size())) : add_kernel(event);
  } else if (name == run_name) {
    add_run(event);
    gives_spans_&& wants_nodes_ ? add_session_event(event, "exec") : records.skip("run");
  } else if (name.starts_with("model_loading") || name == "session_initialization") {
    wants_setup_ ? add_session_event(event, "create") : records.skip("creation");
  } else {
    records.skip("other session event");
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
  const Id node = nodes_.intern(
      {name, index, arguments[op_name], arguments[provider], arguments[inputs], arguments[outputs]},
      describe);
  last_node_ = executions_.size();
  add_execution(event, node);
}

void Profile::add_session_event(const trace::Event& event, std::string_view kind) {
  add_execution(event, nodes_.intern(event.name, [&] {
    NodeKernel kernel;
    kernel.event = kind;
    kernel.op = kernel.native_op = event.name;
    if (event.name == run_name) kernel.span = {name_of(model::SpanKind::step)};
    return kernel;
  }));
}

void Profile::add_execution(const trace::Event& event, Id node) {
  executions_.push_back({{event.start_ns, event.start_ns + event.duration_ns},
                         event.duration_ns,
                         event.line,
                         node,
                         threads_.id_of(event.process, event.thread)});
}

void Profile::add_run(const trace::Event& event) {
  runs_.push_back({event.start_ns, event.start_ns + event.duration_ns});
  runs_by_thread_[threads_.id_of(event.process, event.thread)].push_back(runs_.back());
}

// The kernels of a node follow it in the file, and name it.
void Profile::add_kernel(const trace::Event& event) {
  std::string_view parent = event.arguments[parent_name];
  const bool is_attributed = last_node_ &&
                             consume(parent, nodes_[executions_[*last_node_].node].name) &&
                             parent == node_suffix;
  if (!is_attributed)
    executions_.push_back({{event.start_ns, event.start_ns}, 0, event.line, no_id, no_id});
  Execution& execution = is_attributed ? executions_[*last_node_] : executions_.back();
  if (execution.last_launch == no_id || gives_spans_) {
    const auto id = static_cast<Id>(launches_.size());
    const std::string_view number = event.arguments[stream];
    const auto track = [&] { return number.empty() ? "device" : fmt::format("stream {}", number); };
    launches_.push_back({event.start_ns, event.line, streams_.intern(number, track)});
    (execution.last_launch == no_id ? execution.first_launch
                                    : launches_[execution.last_launch].next) = id;
    execution.last_launch = id;
  }
  Launch& launch = launches_[execution.last_launch];
  launch.duration_ns += static_cast<double>(event.duration_ns);
  if (event.duration_ns <= launch.longest_ns) return;
  launch.longest_ns = event.duration_ns;
  launch.longest = kernel_names_.intern(event.name);
}

// Loop, If and Scan contain the nodes of their bodies.
void Profile::subtract_nested_nodes() {
  // A node that took under a microsecond shares its start with the next, and stays before it.
  const auto order = [&](const Execution& execution) {
    const bool is_run =
        gives_spans_ && execution.node != no_id && nodes_[execution.node].op == run_name;
    return std::tuple(execution.interval.start_ns, !is_run, execution.self_ns > 0,
                      -execution.self_ns);
  };
  if (!std::ranges::is_sorted(executions_, {}, order)) {
    std::ranges::stable_sort(executions_, {}, order);
  }
  using Nest = timeline::Nest<Id>;
  std::vector<Nest> nests(threads_.size());
  const auto close = [&](Id index, std::int64_t self_ns) { executions_[index].self_ns = self_ns; };
  for (Id index = 0; index < executions_.size(); ++index) {
    Execution& execution = executions_[index];
    if (execution.node == no_id || nodes_[execution.node].event != "exec") continue;
    const auto open = [&](const Id* parent) {
      execution.parent = parent != nullptr ? *parent : no_id;
      return index;
    };
    nests[execution.thread].enter(execution.interval.start_ns, execution.interval.end_ns, 0, open,
                                  close);
  }
  for (Nest& nest : nests) nest.close_all(close);
}

void Profile::sort_runs() {
  const auto sort = [](std::vector<ModelRun>& runs) {
    std::ranges::sort(runs, {}, &ModelRun::start_ns);
    for (std::size_t i = 1; i < runs.size(); ++i) {
      runs[i].end_ns = std::max(runs[i].end_ns, runs[i - 1].end_ns);
    }
  };
  sort(runs_);
  for (auto& [thread, runs] : runs_by_thread_) sort(runs);
}

// A thread that starts no runs of its own works for those of others.
bool Profile::is_finished(const Execution& execution) const {
  if (runs_.empty()) return true;
  if (execution.node != no_id && nodes_[execution.node].event != "exec") return true;
  const auto own = runs_by_thread_.find(execution.thread);
  const std::vector<ModelRun>& runs = own != runs_by_thread_.end() ? own->second : runs_;
  const auto later =
      std::ranges::upper_bound(runs, execution.interval.start_ns, {}, &ModelRun::start_ns);
  return later != runs.begin() &&
         execution.interval.start_ns <= (later - 1)->end_ns + timeline::rounding_ns;
}

NodeKernel Profile::kernel_of(const Execution& execution, const Launch* launch,
                              const trace::Ending& ending) const {
  NodeKernel kernel = execution.node != no_id ? nodes_[execution.node] : NodeKernel();
  kernel.library = "onnxruntime";
  if (gives_spans_ && !kernel.span.span_kind) {
    kernel.span = {name_of(launch != nullptr ? model::SpanKind::device : model::SpanKind::op)};
  }
  if (launch != nullptr) {
    kernel.scope = "device";
    kernel.engine = "gpu";
    kernel.impl = kernel_names_[launch->longest];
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

// The longest carries the node's work, so that it counts once.
Id Profile::main_launch(const Execution& execution) const {
  Id main = execution.first_launch;
  for (Id id = main; id != no_id; id = launches_[id].next) {
    if (launches_[id].longest_ns > launches_[main].longest_ns) main = id;
  }
  return main;
}

void Profile::emit(const trace::Ending& ending, NodeRecords& records) {
  subtract_nested_nodes();
  sort_runs();
  const std::vector<std::string> tracks = threads_.tracks();
  RecordWriter writer(records);
  std::int64_t unfinished = 0;
  std::vector<Id> span_of(gives_spans_ ? executions_.size() : 0, no_id);
  Id spans = 0;
  for (Id index = 0; index < executions_.size(); ++index) {
    const Execution& execution = executions_[index];
    const bool finished = is_finished(execution);
    unfinished += finished ? 0 : 1;
    if (!finished && !keeps_unfinished_) continue;
    if (execution.node != no_id) {
      const auto& [start_ns, end_ns] = execution.interval;
      NodeCall call{{to_ms(execution.self_ns), to_ms(start_ns), execution.line},
                    to_ms(end_ns - start_ns)};
      if (gives_spans_) {
        span_of[index] = spans++;
        call.span = {start_ns, end_ns, tracks[execution.thread], ending.span_id(span_of[index]),
                     ending.span_id(execution.parent != no_id ? span_of[execution.parent] : no_id)};
      }
      writer.add(
          {execution.node, Id{finished}}, [&] { return kernel_of(execution, nullptr, ending); },
          call);
    }
    const Id main = main_launch(execution);
    for (Id id = execution.first_launch; id != no_id; id = launches_[id].next) {
      const Launch& launch = launches_[id];
      NodeCall call{{to_ms(launch.duration_ns), to_ms(launch.start_ns), launch.line}};
      if (gives_spans_) {
        call.span = {launch.start_ns,
                     launch.start_ns + launch.longest_ns,
                     streams_[launch.stream],
                     ending.span_id(spans++),
                     std::nullopt,
                     ending.span_id(span_of[index])};
      }
      const auto make = [&] {
        NodeKernel kernel = kernel_of(execution, &launch, ending);
        if (id != main) kernel.shape.clear();
        return kernel;
      };
      writer.add({execution.node, Id{finished}, launch.longest, Id{id == main}}, make, call);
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
  for (const NodeKernel& node : nodes_) {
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
