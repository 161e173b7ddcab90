#include "profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/model/classify.hpp>
#include <perfhost/model/operations.hpp>
#include <tuple>

#include "common/base/mapped_file.hpp"
#include "common/base/record_writer.hpp"
#include "common/base/text.hpp"
#include "common/timeline/nesting.hpp"
#include "join.hpp"

namespace perfhost::onnxruntime {
namespace {

using timeline::to_ms;

constexpr std::string_view node_suffix = "_kernel_time";
constexpr std::string_view run_name = "model_run";
/// Profiler::max_num_events_ in onnxruntime/core/common/profiler.h.
constexpr std::int64_t event_limit = 1'000'000;

bool is_setup(std::string_view name) {
  return name.starts_with("model_loading") || name == "session_initialization";
}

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

Profile::Setup::Setup(const Options& given, const Binder& binder) : options(given) {
  if (!given.companion) return;
  const MappedFile mapped(binder.file_named_by("companion"));
  try {
    file.emplace(given.companion->value, mapped.bytes());
  } catch (const Error& fault) {
    throw OptionError("companion", in_quotes(given.companion->value) + ' ' + fault.what());
  }
}

Profile::Profile(const Setup& setup)
    : file_(setup.file ? &*setup.file : nullptr),
      wants_nodes_(std::ranges::count(setup.options.events, "exec") > 0),
      wants_setup_(std::ranges::count(setup.options.events, "create") > 0),
      keeps_unfinished_(setup.options.keep_unfinished),
      gives_spans_(setup.options.spans) {}

void Profile::add(const trace::Event& event, NodeRecords& records) {
  ++event_count_;
  const std::string_view name = event.name;
  const bool is_node = name.ends_with(node_suffix);
  if (event.category == "Kernel") {
    add_kernel(event, records);
  } else if (is_node || (event.category == "Api" && contains(name, "&"))) {
    if (!wants_nodes_) return records.skip("execution");
    is_node ? add_node(event, name.substr(0, name.size() - node_suffix.size()))
            : add_program(event);
  } else if (name == run_name) {
    add_run(event);
    gives_spans_&& wants_nodes_ ? add_session_event(event, "exec") : records.skip("run");
  } else if (is_setup(name)) {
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
    NodeKernel kernel =
        describe_node(name, arguments[op_name], arguments[inputs], arguments[outputs], file_);
    kernel.impl = arguments[provider];
    kernel.node_index = trace::to_whole(index);
    return kernel;
  };
  const Id node = nodes_.intern(
      {name, index, arguments[op_name], arguments[provider], arguments[inputs], arguments[outputs]},
      describe);
  has_nodes_ = true;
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
  if (nodes_[node].op != run_name) last_parent_ = executions_.size();
  executions_.push_back({{event.start_ns, event.start_ns + event.duration_ns},
                         event.duration_ns,
                         event.line,
                         node,
                         threads_.id_of(event.process, event.thread)});
}

void Profile::add_run(const trace::Event& event) {
  const Id thread = threads_.id_of(event.process, event.thread);
  runs_.push_back({event.start_ns, event.start_ns + event.duration_ns});
  runs_by_thread_[thread].push_back(runs_.back());
  marks_.push_back({{runs_.back().start_ns, runs_.back().end_ns}, thread});
}

// The kernels of a node, or of the loading of the model, follow it in the file and name it.
void Profile::add_kernel(const trace::Event& event, NodeRecords& records) {
  std::string_view parent = event.arguments[parent_name];
  const bool is_of_setup = is_setup(parent);
  if (!(is_of_setup ? wants_setup_ : wants_nodes_))
    return records.skip(is_of_setup ? "creation" : "execution");
  const NodeKernel* last = last_parent_ ? &nodes_[executions_[*last_parent_].node] : nullptr;
  const bool is_attributed =
      last != nullptr && (is_of_setup ? last->native_op == parent
                                      : consume(parent, last->name) && parent == node_suffix);
  const Id kernel = store_kernel(event, event.name);
  is_attributed ? attach(kernel, executions_[*last_parent_]) : attach_to_nobody(kernel);
}

// WebGPU's are listed at the end, each named NODE&TYPE&PROGRAM.
void Profile::add_program(const trace::Event& event) {
  programs_[std::string(cut(event.name, '&').before)].push_back(
      store_kernel(event, cut_last(event.name, '&').after));
}

Id Profile::store_kernel(const trace::Event& event, std::string_view name) {
  const std::string_view number = event.arguments[stream];
  const auto track = [&] { return number.empty() ? "device" : fmt::format("stream {}", number); };
  kernels_.push_back({{event.start_ns, event.start_ns + event.duration_ns},
                      event.line,
                      kernel_names_.intern(name),
                      streams_.intern(number, track)});
  return static_cast<Id>(kernels_.size() - 1);
}

void Profile::attach(Id kernel, Execution& execution) {
  (execution.last_kernel == no_id ? execution.first_kernel : kernels_[execution.last_kernel].next) =
      kernel;
  execution.last_kernel = kernel;
}

void Profile::attach_to_nobody(Id kernel) {
  const std::int64_t start_ns = kernels_[kernel].interval.start_ns;
  executions_.push_back({{start_ns, start_ns}, 0, kernels_[kernel].line, no_id, no_id});
  attach(kernel, executions_.back());
}

// WebGPU's clock is not the host's, so a node's programs are dealt out over its executions in
// order.
void Profile::attach_programs() {
  if (programs_.empty()) return;
  std::map<std::string_view, std::vector<std::size_t>> executions_of;
  for (std::size_t index = 0; index < executions_.size(); ++index) {
    if (const Id node = executions_[index].node; node != no_id)
      executions_of[nodes_[node].name].push_back(index);
  }
  for (const auto& [node, kernels] : programs_) {
    const std::vector<std::size_t>& owners = executions_of[node];
    for (std::size_t nth = 0; nth < kernels.size(); ++nth) {
      owners.empty()
          ? attach_to_nobody(kernels[nth])
          : attach(kernels[nth], executions_[owners[nth * owners.size() / kernels.size()]]);
    }
  }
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

bool Profile::is_execution(const Execution& execution) const {
  return execution.node == no_id || nodes_[execution.node].event == "exec";
}

// A thread that starts no runs of its own works for those of others.
const Profile::ModelRun* Profile::run_of(const Execution& execution) const {
  const auto own = runs_by_thread_.find(execution.thread);
  const std::vector<ModelRun>& runs = own != runs_by_thread_.end() ? own->second : runs_;
  const auto later =
      std::ranges::upper_bound(runs, execution.interval.start_ns, {}, &ModelRun::start_ns);
  const bool is_within = later != runs.begin() &&
                         execution.interval.start_ns <= (later - 1)->end_ns + timeline::rounding_ns;
  return is_within ? &*(later - 1) : nullptr;
}

// A kernel without a node that precedes all runs is part of the set-up, and no run's.
bool Profile::is_finished(const Execution& execution) const {
  return runs_.empty() || !is_execution(execution) || run_of(execution) != nullptr ||
         (execution.node == no_id && execution.interval.start_ns < runs_.front().start_ns);
}

// Rounding may put the start of a run's last node just past the run's end.
std::int64_t Profile::moment_in_run(const Execution& execution) const {
  const ModelRun* run = run_of(execution);
  return run != nullptr ? std::min(execution.interval.start_ns, run->end_ns - 1)
                        : execution.interval.start_ns;
}

void Profile::find_steps() {
  std::vector<std::int64_t> node_starts_ns;
  std::vector<timeline::DeviceWork> work;
  std::vector<GpuKernel*> placed;
  timeline::Union busy;
  for (const Execution& execution : executions_) {
    if (!is_execution(execution) || !is_finished(execution)) continue;
    const auto launch_ns =
        execution.node != no_id ? std::optional(moment_in_run(execution)) : std::nullopt;
    if (launch_ns) node_starts_ns.push_back(*launch_ns);
    for (Id id = execution.first_kernel; id != no_id; id = kernels_[id].next) {
      placed.push_back(&kernels_[id]);
      work.push_back({kernels_[id].interval, launch_ns, kernels_[id].stream});
      busy.add(kernels_[id].interval);
    }
  }
  std::ranges::sort(node_starts_ns);
  timeline::Steps steps(marks_, node_starts_ns, work);
  // Runs on several threads at once share their time, so they are counted but not told apart.
  if (steps.all().size() != runs_.size()) return;
  steps_ = std::move(steps);
  for (const timeline::Step& step : steps_.all())
    busy_ms_.push_back(to_ms(busy.length_within_ns(step.interval)));
  for (std::size_t index = 0; index < placed.size(); ++index)
    placed[index]->step = steps_.of_work(index);
}

NodeKernel Profile::kernel_of(const Execution& execution, const GpuKernel* ran,
                              const trace::Ending& ending) const {
  NodeKernel kernel = execution.node != no_id ? nodes_[execution.node] : NodeKernel();
  kernel.library = "onnxruntime";
  if (gives_spans_ && !kernel.span.span_kind) {
    kernel.span = {name_of(ran != nullptr ? model::SpanKind::device : model::SpanKind::op)};
  }
  if (ran != nullptr) {
    kernel.scope = "device";
    kernel.engine = "gpu";
    kernel.impl = kernel_names_[ran->name];
    if (kernel.dtype == "f32" && model::runs_in_tf32(kernel.impl)) kernel.dtype = "tf32";
    if (execution.node == no_id) {
      const bool transfers = model::category_of_kernel(kernel.impl) == model::Category::transfer;
      kernel.op = transfers ? model::op::transfer : model::op::unattributed;
      kernel.name = kernel.impl;
    }
  } else {
    if (!kernels_.empty()) kernel.scope = "host";
    if (is_cpu(kernel.impl) || is_gpu(kernel.impl)) kernel.engine = "cpu";
    if (is_gpu(kernel.impl)) kernel.clear_work();
  }
  if (!is_finished(execution)) {
    kernel.scope = kernel.scope.empty() ? "unfinished" : "unfinished/" + kernel.scope;
  } else if (!runs_.empty() && kernel.event == "exec") {
    kernel.iterations = static_cast<std::int64_t>(runs_.size());
    if (ran != nullptr) kernel.step = steps_.kernel_columns(ran->step);
  }
  kernel.scope = ending.scope(kernel.scope);
  return kernel;
}

void Profile::add_device_records(const Execution& execution, Id host_span,
                                 const trace::Ending& ending, NodeWriter& writer) {
  if (execution.first_kernel == no_id) return;
  // The longest kernel carries the node's work, so that it counts once.
  const GpuKernel* main = &kernels_[execution.first_kernel];
  double total_ns = 0;
  for (Id id = execution.first_kernel; id != no_id; id = kernels_[id].next) {
    total_ns += static_cast<double>(kernels_[id].interval.length_ns());
    if (kernels_[id].interval.length_ns() > main->interval.length_ns()) main = &kernels_[id];
  }
  const auto add = [&](const GpuKernel& ran, NodeCall call) {
    call.step = steps_.call_columns(ran.step);
    if (ran.step >= 0) call.step.step_busy_ms = busy_ms_[ran.step];
    const auto make = [&] {
      NodeKernel kernel = kernel_of(execution, &ran, ending);
      if (&ran != main) kernel.clear_work();
      return kernel;
    };
    writer.add({execution.node, Id{is_finished(execution)}, ran.name, Id{&ran == main},
                static_cast<Id>(std::min(ran.step, 0))},
               make, call);
  };
  if (!gives_spans_) {
    const GpuKernel& first = kernels_[execution.first_kernel];
    return add(*main, {{to_ms(total_ns), to_ms(first.interval.start_ns), first.line}});
  }
  for (Id id = execution.first_kernel; id != no_id; id = kernels_[id].next) {
    const GpuKernel& ran = kernels_[id];
    const auto [start_ns, end_ns] = ran.interval;
    add(ran, {{to_ms(end_ns - start_ns), to_ms(start_ns), ran.line},
              std::nullopt,
              {start_ns, end_ns, streams_[ran.stream], ending.span_id(spans_++), std::nullopt,
               ending.span_id(host_span)}});
  }
}

void Profile::emit(const trace::Ending& ending, NodeRecords& records) {
  const auto is_in_model = [&](const NodeKernel& node) {
    return origin_of(*file_, node.name) != nullptr;
  };
  if (file_ != nullptr && has_nodes_ && std::ranges::none_of(nodes_, is_in_model))
    throw wrong_model(*file_, "it has none of the profile's nodes");
  attach_programs();
  subtract_nested_nodes();
  sort_runs();
  find_steps();
  const std::vector<std::string> tracks = threads_.tracks();
  NodeWriter writer(records);
  std::int64_t unfinished = 0;
  std::vector<Id> span_of(executions_.size(), no_id);
  for (Id index = 0; index < executions_.size(); ++index) {
    const Execution& execution = executions_[index];
    const bool finished = is_finished(execution);
    unfinished += finished ? 0 : 1;
    if (!finished && !keeps_unfinished_) continue;
    if (execution.node != no_id) {
      const auto& [start_ns, end_ns] = execution.interval;
      NodeCall call{{to_ms(execution.self_ns), to_ms(start_ns), execution.line},
                    to_ms(end_ns - start_ns)};
      if (finished && is_execution(execution))
        call.step = steps_.call_columns(steps_.of_host(moment_in_run(execution)));
      if (gives_spans_) {
        span_of[index] = spans_++;
        call.span = {start_ns, end_ns, tracks[execution.thread], ending.span_id(span_of[index]),
                     ending.span_id(execution.parent != no_id ? span_of[execution.parent] : no_id)};
      }
      writer.add(
          {execution.node, Id{finished}}, [&] { return kernel_of(execution, nullptr, ending); },
          call);
    }
    add_device_records(execution, span_of[index], ending, writer);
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
  if (!has_nodes_) {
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
  if (uses_gpu && kernels_.empty()) {
    records.warn_at(0,
                    "nodes ran on a GPU but the profile has no kernels, so times are those of "
                    "launching; use a build of ONNX Runtime with GPU profiling");
  }
  if (lacks_weights) {
    records.note(file_ != nullptr ? "some convolutions list no weights and are not in the model; "
                                    "give the file of optimized_model_filepath"
                                  : "some convolutions list no weights, so their work is unknown; "
                                    "give the model with --companion");
  }
}

}  // namespace perfhost::onnxruntime
