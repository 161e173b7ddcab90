#include "report.hpp"

#include <fmt/core.h>

#include <perfhost/model/data_types.hpp>
#include <perfhost/model/operations.hpp>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/transform.hpp>
#include <set>

#include "common/base/record_writer.hpp"
#include "common/present/readable.hpp"
#include "device.hpp"
#include "host.hpp"

namespace perfhost::pytorch {
namespace {

using timeline::to_ms;

/// Of a total, the part that is worth a remark.
constexpr double notable_share = 0.05;

/// NVIDIA's libraries name the kernels that round f32 to TF32; s1688 is that instruction's tile.
bool runs_in_tf32(std::string_view kernel) {
  return contains(kernel, "tf32") || contains(kernel, "_s1688");
}

class RecordEmitter {
 public:
  RecordEmitter(Events& events, Granularity granularity, const trace::Ending& ending,
                OperatorRecords& records)
      : events_(events),
        granularity_(granularity),
        ending_(ending),
        records_(records),
        host_(nest_host_events(events, granularity)),
        device_(attribute_device_events(events, host_, granularity)) {
    for (const Stream& stream : events.streams) devices_.insert(stream.device);
    for (const DeviceCall& call : device_.calls) {
      if (call.owner != no_id) host_.calls[call.owner].launches = true;
    }
    for (const HostCall& call : host_.calls) {
      lacks_kernels_ |= devices_.empty() && events.operator_of(call.inner).needs_gpu;
    }
  }

  void add_host_records() const {
    const std::vector<std::string> tracks = events_.threads.tracks();
    RecordWriter writer(records_);
    for (std::size_t index = 0; const HostCall& call : host_.calls) {
      // Launching a convolution is not doing it.
      const bool has_work = does_its_work(call) && !call.launches;
      const auto make = [&] {
        OperatorKernel kernel = describe(call, has_work);
        kernel.scope = ending_.scope(devices_.empty() ? "" : "host");
        if (!lacks_kernels_) kernel.engine = "cpu";
        if (events_.operator_of(call.outer).is_view)
          kernel.category = name_of(model::Category::overhead);
        if (granularity_.gives_spans) kernel.span = {name_of(events_.operator_of(call.outer).kind)};
        return kernel;
      };
      model::SpanCall span;
      if (granularity_.gives_spans) {
        span = {call.start_ns, call.start_ns + call.inclusive_ns, tracks[call.thread],
                ending_.span_id(index++), ending_.span_id(call.parent)};
      }
      writer.add({call.outer, call.inner, call.work, Id{has_work}}, make,
                 {{to_ms(call.self_ns), to_ms(call.start_ns), call.line},
                  to_ms(call.inclusive_ns),
                  std::nullopt,
                  events_.threads.number(call.thread),
                  span});
    }
  }

  void add_device_records() const {
    const HostCall nobody{.outer = no_id, .inner = no_id, .work = no_id};
    const std::vector<std::string> tracks = stream_tracks();
    RecordWriter writer(records_);
    for (std::size_t index = host_.calls.size(); const DeviceCall& call : device_.calls) {
      const HostCall& owner = call.owner != no_id ? host_.calls[call.owner] : nobody;
      const bool has_work = call.owner != no_id && call.carries_work && does_its_work(owner);
      const auto make = [&] {
        return on_device(call.owner != no_id ? describe(owner, has_work) : unattributed(), call);
      };
      model::SpanCall span;
      if (granularity_.gives_spans) {
        span = {call.start_ns,       call.start_ns + call.duration_ns,
                tracks[call.stream], ending_.span_id(index++),
                std::nullopt,        ending_.span_id(call.launch)};
      }
      writer.add({owner.outer, owner.inner, owner.work, Id{has_work}, call.name, call.stream}, make,
                 {{to_ms(call.duration_ns), to_ms(call.start_ns), call.line},
                  std::nullopt,
                  call.kernels,
                  events_.streams[call.stream].number,
                  span});
    }
  }

  void remark() const {
    if (host_.calls.empty() && device_.calls.empty() && !ending_.is_cut) {
      records_.warn_at(0,
                       "the trace has no operators or kernels; check that the profiler's schedule "
                       "reached an active step");
    }
    if (lacks_kernels_) {
      records_.warn_at(0,
                       "operators ran on a GPU but the trace has no kernels, so times are those of "
                       "launching; record with ProfilerActivity.CUDA");
    }
    if (device_.unattributed_ns > notable_share * device_.total_ns) {
      records_.note(
          fmt::format(
              "{:.0f}% of the device time has the op 'unattributed': kernels of replayed graphs, "
              "or launched before the recording began",
              100 * device_.unattributed_ns / device_.total_ns),
          "unattributed");
    }
    if (device_.total_ns > (1 + notable_share) * device_.busy_ns) {
      records_.note(fmt::format("streams overlap: kernels add up to {}, in {} of "
                                "busy device",
                                present::in_ms(to_ms(device_.total_ns)),
                                present::in_ms(to_ms(device_.busy_ns))),
                    "overlap");
    }
    double host_ns = 0;
    for (const HostCall& call : host_.calls) {
      if (!is_mark(events_.operator_of(call.outer).kind))
        host_ns += static_cast<double>(call.self_ns);
    }
    if (host_.steps && host_.outside_steps_ns > notable_share * host_ns) {
      records_.warn_at(0, fmt::format("{:.0f}% of the operators' time is outside the profiler's "
                                      "steps, and makes the time per iteration too high",
                                      100 * host_.outside_steps_ns / host_ns));
    }
  }

 private:
  std::vector<std::string> stream_tracks() const {
    const auto track_of = [&](const Stream& stream) {
      return devices_.size() == 1 ? fmt::format("stream {}", stream.name)
                                  : fmt::format("device {} stream {}", stream.device, stream.name);
    };
    return events_.streams | ranges::views::transform(track_of) | ranges::to_vector;
  }

  bool does_its_work(const HostCall& call) const {
    return granularity_.joins_chains &&
           (!call.delegates || events_.operator_of(call.work).is_counted());
  }

  OperatorKernel common() const {
    OperatorKernel kernel;
    kernel.library = "pytorch";
    kernel.rank = events_.rank;
    if (!ending_.is_cut) kernel.iterations = host_.steps;
    return kernel;
  }

  OperatorKernel unattributed() const {
    OperatorKernel kernel = common();
    kernel.op = model::op::unattributed;
    return kernel;
  }

  OperatorKernel describe(const HostCall& call, bool has_work) const {
    const Operator& outer = events_.operator_of(call.outer);
    const Signature& signature = events_.signatures[call.work];
    const Work& work = signature.work;
    OperatorKernel kernel = common();
    kernel.op = work.is_transposed ? model::op::deconvolution : outer.op;
    kernel.name = outer.name;
    kernel.native_op = events_.operator_of(call.inner).name;
    // PyTorch's own table has all steps in one row.
    if (outer.is_step() && !granularity_.gives_spans)
      kernel.name = kernel.native_op = "ProfilerStep*";
    kernel.direction = work.direction.empty() ? signature.op->direction : work.direction;
    kernel.input_dims = signature.input_dims;
    kernel.dtype = model::dtype_class(work.src_dtype);
    kernel.src_dtype = work.src_dtype;
    kernel.wei_dtype = work.wei_dtype;
    kernel.dst_dtype = work.dst_dtype;
    if (has_work) kernel.shape = work.shape;
    if (work.is_causal) kernel.aux = "causal";
    return kernel;
  }

  OperatorKernel on_device(OperatorKernel kernel, const DeviceCall& call) const {
    const std::int64_t device = events_.streams[call.stream].device;
    kernel.scope =
        ending_.scope(devices_.size() == 1 ? "device" : fmt::format("device {}", device));
    kernel.engine = "gpu";
    if (granularity_.gives_spans) kernel.span = {name_of(model::SpanKind::device)};
    if (const auto named = events_.device_names.find(device); named != events_.device_names.end()) {
      kernel.device_name = named->second;
    }
    kernel.impl = events_.kernel_names[call.name];
    if (call.owner == no_id || !granularity_.joins_chains) kernel.name = kernel.impl;
    if (kernel.dtype == "f32" && runs_in_tf32(kernel.impl)) kernel.dtype = "tf32";
    return kernel;
  }

  const Events& events_;
  Granularity granularity_;
  const trace::Ending& ending_;
  OperatorRecords& records_;
  HostCalls host_;
  DeviceCalls device_;
  std::set<std::int64_t> devices_;
  bool lacks_kernels_ = false;
};

}  // namespace

void report(Events& events, Granularity granularity, const trace::Ending& ending,
            OperatorRecords& records) {
  const RecordEmitter trace(events, granularity, ending, records);
  trace.add_device_records();
  trace.add_host_records();
  trace.remark();
}

}  // namespace perfhost::pytorch
