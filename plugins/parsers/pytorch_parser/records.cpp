#include "records.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <perfhost/model/classify.hpp>
#include <perfhost/model/collectives.hpp>
#include <perfhost/model/data_types.hpp>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/transform.hpp>

#include "common/base/record_writer.hpp"
#include "common/model/work.hpp"
#include "work/types.hpp"

namespace perfhost::pytorch {
namespace {

using timeline::to_ms;

/// The type of most of a trace's kinds of product, which is the likeliest for its other tensors.
std::string_view usual_type(const Events& events) {
  std::map<std::string_view, int> counts{{"f32", 0}};
  for (const Signature& signature : events.signatures) {
    if (signature.op->is_counted() && is_floating(signature.work.dst_dtype))
      ++counts[signature.work.dst_dtype];
  }
  return std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; })->first;
}

/// What a record's kernel depends on of its step: only whether it is before, in or after them.
Id phase_key(timeline::StepIndex step) { return static_cast<Id>(std::min(step, 0)); }

/// What the kernel's own arguments say, or else the events around its launch.
const Collective& collective_of(const DeviceCall& call, const Timeline& trace,
                                const Events& events) {
  const Collective& own = events.kernels[call.kernel].collective;
  if (own.source != Collective::Source::none || call.launch == no_id) return own;
  const Launch& launch = trace.host.launches[call.launch];
  const Id captured = call.owner != no_id ? trace.host.owner(call.owner).outer : no_id;
  const Id described = launch.replays_graph ? captured : launch.collective;
  return described != no_id ? events.signatures[described].collective : own;
}

void clear_work(OperatorKernel& kernel) {
  kernel.shape.clear();
  kernel.bytes.reset();
  kernel.work_accuracy = kernel.operands = {};
}

void set_collective(OperatorKernel& kernel, const Collective& collective) {
  kernel.op = collective.op;
  kernel.message_bytes = collective.message_bytes;
  kernel.group_size = collective.group_size;
  kernel.process_group = collective.process_group;
  kernel.group_ranks = collective.group_ranks;
}

class RecordEmitter {
 public:
  RecordEmitter(const Timeline& trace, const Events& events, Granularity granularity,
                const trace::Ending& ending)
      : trace_(trace),
        host_(trace.host),
        events_(events),
        granularity_(granularity),
        ending_(ending),
        usual_type_(usual_type(events)) {}

  void add_host_records(OperatorRecords& records) const {
    const std::vector<std::string> tracks = events_.threads.tracks();
    RecordWriter writer(records);
    for (std::size_t index = 0; const HostCall& call : host_.calls) {
      // Launching a convolution is not doing it.
      const bool has_work = does_its_work(call) && !call.launches;
      const timeline::StepIndex step = trace_.steps.of_host(call.start_ns);
      model::SpanCall span;
      if (granularity_.gives_spans) {
        span = {call.start_ns, call.start_ns + call.inclusive_ns, tracks[call.thread],
                ending_.span_id(index++), ending_.span_id(call.parent)};
      }
      writer.add({call.outer, call.inner, call.work, Id{has_work}, call.context, phase_key(step)},
                 [&] { return on_host(call, has_work, step); },
                 {{to_ms(call.self_ns), to_ms(call.start_ns), call.line},
                  to_ms(call.inclusive_ns),
                  std::nullopt,
                  events_.threads.number(call.thread),
                  span,
                  trace_.steps.call_columns(step)});
    }
  }

  void add_device_records(OperatorRecords& records) const {
    const HostCall nobody{.outer = no_id, .inner = no_id, .work = no_id};
    const Launch unknown{.span = no_id, .context = no_id, .collective = no_id};
    const std::vector<std::string> tracks = stream_tracks();
    RecordWriter writer(records);
    for (std::size_t index = host_.calls.size(); const DeviceCall& call : trace_.device_calls) {
      const HostCall& owner = call.owner != no_id ? host_.owner(call.owner) : nobody;
      const Launch& launch = call.launch != no_id ? host_.launches[call.launch] : unknown;
      const Stream& stream = events_.streams[call.stream];
      const bool has_work = call.owner != no_id && call.carries_work && does_its_work(owner);
      model::SpanCall span;
      if (granularity_.gives_spans) {
        span = {call.start_ns,       call.start_ns + call.duration_ns,
                tracks[call.stream], ending_.span_id(index++),
                std::nullopt,        ending_.span_id(launch.span)};
      }
      model::StepCall step = trace_.steps.call_columns(call.step);
      if (call.step >= 0)
        step.step_busy_ms = to_ms(trace_.devices.at(stream.device).busy_ns_by_step[call.step]);
      writer.add({owner.outer, owner.inner, owner.work, Id{has_work}, call.kernel, call.stream,
                  launch.context, launch.collective, phase_key(call.step)},
                 [&] { return on_device(call, has_work, launch.context); },
                 {{to_ms(call.duration_ns), to_ms(call.start_ns), call.line},
                  std::nullopt,
                  call.kernels,
                  stream.number,
                  span,
                  step});
    }
  }

 private:
  std::vector<std::string> stream_tracks() const {
    const auto track_of = [&](const Stream& stream) {
      return trace_.devices.size() == 1
                 ? fmt::format("stream {}", stream.name)
                 : fmt::format("device {} stream {}", stream.device, stream.name);
    };
    return events_.streams | ranges::views::transform(track_of) | ranges::to_vector;
  }

  bool does_its_work(const HostCall& call) const {
    const Operator& op = events_.operator_of(call.work);
    const bool only_wraps =
        op.work_model != nullptr && op.work_model->is_wrapper && !op.computes && call.holds_work;
    return granularity_.joins_chains && !only_wraps && (!call.delegates || op.is_counted());
  }

  OperatorKernel common(Id context, timeline::StepIndex step) const {
    OperatorKernel kernel;
    kernel.library = "pytorch";
    kernel.rank = events_.rank;
    kernel.world_size = events_.world_size;
    if (!trace_.steps.empty()) kernel.iterations = std::ssize(trace_.steps.all());
    kernel.step = trace_.steps.kernel_columns(step);
    if (context != no_id) kernel.context = host_.contexts.columns_of(context);
    return kernel;
  }

  /// The type of a list's tensors is in its kernel's name, or else it is a guess. Optimizers keep
  /// their state in f32 whatever the model computes in.
  void add_lists(OperatorKernel& kernel, const Work& work) const {
    std::string_view type = memory_type_in(kernel.impl);
    if (type.empty()) {
      type = kernel.op == model::op::concat ? usual_type_ : "f32";
      kernel.work_accuracy = name_of(model::Accuracy::estimate);
    } else if (is_floating(type)) {
      kernel.src_dtype = kernel.dst_dtype = type;
      kernel.dtype = model::dtype_class(type);
    }
    *kernel.bytes += model::bytes_of({{work.untyped_elements, type}}).value_or(0);
  }

  /// A kernel's `impl` must be set.
  void describe(OperatorKernel& kernel, const HostCall& call, bool has_work) const {
    const Operator& outer = events_.operator_of(call.outer);
    const Signature& signature = events_.signatures[call.work];
    const Work& work = signature.work;
    kernel.op = work.is_transposed ? model::op::deconvolution : outer.op;
    kernel.name = outer.name;
    kernel.native_op = events_.operator_of(call.inner).name;
    // PyTorch's own table has all steps in one row.
    if (outer.is_profiler_step() && !granularity_.gives_spans)
      kernel.name = kernel.native_op = "ProfilerStep*";
    kernel.direction = work.direction.empty() ? signature.op->direction : work.direction;
    kernel.input_dims = signature.input_dims;
    kernel.dtype = work.dtype.empty() ? model::dtype_class(work.src_dtype) : work.dtype;
    kernel.src_dtype = work.src_dtype;
    kernel.wei_dtype = work.wei_dtype;
    kernel.dst_dtype = work.dst_dtype;
    kernel.aux = work.aux;
    if (!has_work) return;
    kernel.shape = work.shape;
    kernel.bytes = work.bytes;
    if (work.is_known()) kernel.work_accuracy = name_of(work.accuracy);
    // Without a kernel, most of PyTorch's own are views or dispatch.
    const Operator& op = *signature.op;
    const bool is_custom = !op.is_aten() && !op.is_overhead &&
                           model::category_of_op(op.op) != model::Category::overhead;
    if (is_custom || !kernel.impl.empty()) kernel.operands = signature.operands;
    if (work.untyped_elements > 0) add_lists(kernel, work);
  }

  OperatorKernel on_host(const HostCall& call, bool has_work, timeline::StepIndex step) const {
    const Signature& outer = events_.signatures[call.outer];
    // Gloo works on threads of its own, where nothing says which pass it serves.
    OperatorKernel kernel =
        common(outer.op->name.starts_with(gloo_prefix) ? no_id : call.context, step);
    describe(kernel, call, has_work);
    kernel.scope = ending_.scope(trace_.devices.empty() ? "" : "host");
    if (!trace_.lacks_kernels) kernel.engine = "cpu";
    if (granularity_.gives_spans) kernel.span = {name_of(outer.op->kind)};
    if (outer.op->is_overhead) {
      kernel.category = name_of(model::Category::overhead);
    } else if (outer.op->role == Role::op && outer.collective.source != Collective::Source::none) {
      set_collective(kernel, outer.collective);
    }
    return kernel;
  }

  OperatorKernel on_device(const DeviceCall& call, bool has_work, Id context) const {
    const DeviceKernel& ran = events_.kernels[call.kernel];
    const std::int64_t device = events_.streams[call.stream].device;
    OperatorKernel kernel = common(context, call.step);
    kernel.impl = ran.name;
    if (call.owner != no_id) describe(kernel, host_.owner(call.owner), has_work);
    kernel.scope =
        ending_.scope(trace_.devices.size() == 1 ? "device" : fmt::format("device {}", device));
    kernel.engine = "gpu";
    if (const DeviceProperties* properties = properties_of(device)) {
      kernel.device_name = properties->name;
      kernel.device_cores = properties->cores;
      kernel.device_capability = properties->capability;
      kernel.device_memory_bytes = properties->memory_bytes;
    }
    if (granularity_.gives_spans) kernel.span = {name_of(model::SpanKind::device)};
    if (call.owner == no_id || !granularity_.joins_chains) kernel.name = kernel.impl;
    if (kernel.dtype == "f32" && model::runs_in_tf32(kernel.impl)) kernel.dtype = "tf32";
    settle_op(kernel, call);
    return kernel;
  }

  /// Whether a kernel communicates or transfers is for the kernel to say, not for its operator.
  void settle_op(OperatorKernel& kernel, const DeviceCall& call) const {
    const DeviceKernel& ran = events_.kernels[call.kernel];
    const bool was_copy = kernel.op == model::op::reorder;
    if (is_unattributed(call, trace_, events_)) {
      kernel.op = model::op::unattributed;
    } else if (ran.transfers()) {
      kernel.op = model::op::transfer;
      if (!was_copy) clear_work(kernel);
      kernel.bytes = ran.bytes;
    } else if (ran.communicates()) {
      const Collective& collective = collective_of(call, trace_, events_);
      set_collective(kernel, collective);
      if (collective.source == Collective::Source::none)
        kernel.op = model::collective_named(ran.name);
      clear_work(kernel);
    } else if (events_.operator_of(host_.owner(call.owner).outer).communicates) {
      const bool is_copy = ran.category == model::Category::data_movement;
      kernel.op = is_copy ? model::op::reorder : model::op::unattributed;
      kernel.category = name_of(ran.category.value_or(model::Category::other));
    }
  }

  /// On ROCm a kernel's device is often none of the listed ids.
  const DeviceProperties* properties_of(std::int64_t device) const {
    const auto& listed = events_.device_properties;
    if (const auto found = listed.find(device); found != listed.end()) return &found->second;
    const bool are_alike = !listed.empty() && std::ranges::all_of(listed, [&](const auto& each) {
      return each.second.name == listed.begin()->second.name &&
             each.second.cores == listed.begin()->second.cores;
    });
    return are_alike ? &listed.begin()->second : nullptr;
  }

  const Timeline& trace_;
  const HostCalls& host_;
  const Events& events_;
  Granularity granularity_;
  const trace::Ending& ending_;
  std::string_view usual_type_;
};

}  // namespace

bool is_unattributed(const DeviceCall& call, const Timeline& trace, const Events& events) {
  const DeviceKernel& kernel = events.kernels[call.kernel];
  if (call.owner != no_id || kernel.transfers()) return false;
  return !kernel.communicates() ||
         collective_of(call, trace, events).source == Collective::Source::none;
}

void add_records(const Timeline& trace, const Events& events, Granularity granularity,
                 const trace::Ending& ending, OperatorRecords& records) {
  const RecordEmitter emitter(trace, events, granularity, ending);
  emitter.add_device_records(records);
  emitter.add_host_records(records);
}

}  // namespace perfhost::pytorch
