#include "profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <perfhost/model/classify.hpp>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/transform.hpp>

#include "remarks.hpp"

namespace perfhost::pytorch {
namespace {

/// The events of these categories lie on a device's streams, or on no thread, but are no work.
bool is_no_work(std::string_view category) {
  return category == "gpu_user_annotation" || category == "Trace";
}

/// What an accelerator lists among its work, although it only orders its streams.
bool orders_streams(const trace::Event& event) {
  return event.category.ends_with("_sync") || event.name == "event_wait" ||
         event.name == "event_record";
}

bool is_runtime(std::string_view category) {
  return category.ends_with("_runtime") || category.ends_with("_driver") || category == "Runtime";
}

std::int64_t link_in(std::int64_t counter) {
  return counter != trace::no_counter ? counter : no_correlation;
}

bool wants_context(const OperatorRecords& records) {
  return std::ranges::any_of(schema_of<timeline::ContextColumns>(),
                             [&](const Field& field) { return records.is_wanted(field.name); });
}

}  // namespace

Profile::Profile(const Setup& setup)
    : setup_(setup), granularity_{setup.options.level == "operator", setup.options.spans} {
  if (setup.options.step) step_pattern_.emplace(*setup.options.step);
}

void Profile::add(const trace::Event& event, OperatorRecords& records) {
  constexpr std::size_t max_kinds = std::size_t{1} << 18U;
  if (!std::exchange(is_started_, true)) granularity_.tells_context = wants_context(records);
  const Id known = digests_.find(event.digest);
  const Kind kind = known != no_id ? kinds_[known] : kind_of(event);
  if (known == no_id && event.digest != 0 && kinds_.size() < max_kinds) {
    digests_.intern(event.digest);
    kinds_.push_back(kind);
  }
  if (kind.signature != no_id) add_host_event(event, kind);
  if (kind.kernel != no_id) {
    events_.device.push_back({event.start_ns, event.duration_ns, event.line,
                              link_in(event.counters[correlation]), external_id_of(event),
                              kind.kernel, kind.lane});
  }
  if (!kind.skip_reason.empty()) records.skip(kind.skip_reason);
}

// The categories with capitals are those of 2021. The profiler before Kineto has none.
Profile::Kind Profile::kind_of(const trace::Event& event) {
  const std::string_view category = event.category;
  if (category == "cpu_op" || category == "Operator" || event.process == "CPU functions") {
    // Old versions give annotations no category of their own: ProfilerStep#3, Optimizer.step#SGD.
    return on_host(event, contains(event.name, "#") ? Role::annotation : Role::op);
  }
  if (category == "python_function") {
    const bool is_module = event.name.starts_with(module_prefix);
    const bool is_needed = is_module && (granularity_.gives_spans || granularity_.tells_context);
    Kind kind = is_needed ? on_host(event, Role::module) : Kind();
    if (!is_module || !granularity_.gives_spans) kind.skip_reason = "Python call";
    return kind;
  }
  if (is_runtime(category)) return on_host(event, Role::runtime);
  if (category == "kernel" || category == "gpu_memset" || category == "Kernel" ||
      category == "Memset")
    return on_device(event, false);
  if (category == "gpu_memcpy" || category == "Memcpy") return on_device(event, true);
  if (category == "user_annotation")
    return on_host(event, event.name.starts_with(gloo_prefix) ? Role::op : Role::annotation);
  return of_other_category(event);
}

void Profile::add_captured(const trace::Event& event) {
  if (event.category == "cpu_op") add_host_event(event, on_host(event, Role::op));
  if (event.category == "user_annotation") add_host_event(event, on_host(event, Role::annotation));
  if (!is_runtime(event.category)) return;
  Kind kind = on_host(event, Role::runtime);
  if (const std::string_view name = event.arguments[launched_kernel]; !name.empty()) {
    kind.signature = events_.signatures.intern({"launch", key_bytes(kind.signature), name}, [&] {
      Signature named = events_.signatures[kind.signature];
      named.kernel = events_.kernels.intern(name, [&] { return DeviceKernel{std::string(name)}; });
      return named;
    });
  }
  add_host_event(event, kind);
}

// Each accelerator's plugin names its own categories, but all give their work a stream.
Profile::Kind Profile::of_other_category(const trace::Event& event) {
  if (is_no_work(event.category)) return {.skip_reason = "annotation"};
  if (orders_streams(event)) return {.skip_reason = "wait on a device"};
  if (event.arguments[stream].empty() && event.arguments[device].empty())
    return {.skip_reason = "event of another category"};
  if (!unknown_device_categories_.contains(event.category))
    unknown_device_categories_.emplace(event.category);
  return on_device(event, false);
}

void Profile::add_metadata(std::string_view key, const trace::Json& value) {
  if (key == "distributedInfo") {
    events_.rank = value.member("rank").integer;
    events_.world_size = value.member("world_size").integer;
    return;
  }
  for (const trace::Json& properties : value.items) {
    const auto id = properties.member("id").integer;
    const auto major_version = properties.member("computeMajor").integer;
    const auto minor_version = properties.member("computeMinor").integer;
    if (!id) continue;
    events_.device_properties[*id] = {
        properties.member("name").text,
        major_version && minor_version ? fmt::format("{}.{}", *major_version, *minor_version) : "",
        properties.member("numSms").integer, properties.member("totalGlobalMem").integer};
  }
}

void Profile::emit(const trace::Ending& ending, OperatorRecords& records) {
  if (lacks_values_ && granularity_.joins_chains && records.is_wanted("shape")) {
    records.note(
        "convolutions have no shape, because the trace lacks their strides and padding; PyTorch "
        "records those from version 2.1");
  }
  for (const std::string& category : unknown_device_categories_) {
    records.note(fmt::format("events of the category {} are taken for work on a device",
                             in_quotes(category)));
  }
  const Timeline trace(events_, granularity_, ending.is_cut, setup_.capture.get());
  if (!ending.is_cut) check_step_pattern(trace);
  if (setup_.capture) check_replays(trace.replays, setup_, records);
  add_records(trace, events_, granularity_, ending, records);
  warn_of_gaps(trace, ending.is_cut, records);
  if (records.is_wanted("shape")) explain_missing_work(trace, events_, records);
  if (!granularity_.gives_spans) explain_sums(trace, events_, records);
}

void Profile::check_step_pattern(const Timeline& trace) const {
  if (!step_pattern_ || !trace.steps.empty()) return;
  std::vector<std::string_view> annotations;
  for (const Operator& op : events_.operators) {
    if (op.role == Role::annotation) annotations.push_back(op.name);
  }
  throw Error(step_pattern_->explain_no_match(annotations));
}

Profile::Kind Profile::on_host(const trace::Event& event, Role role) {
  const Id thread = events_.threads.id_of(event.process, event.thread);
  return {.signature = signature_of(event, role),
          .lane = events_.host.intern({key_bytes(thread), key_bytes(role)},
                                      [&] { return HostLane{thread, role}; })};
}

Profile::Kind Profile::on_device(const trace::Event& event, bool is_copy) {
  const auto& arguments = event.arguments;
  const std::string_view device_id = arguments[device].empty() ? event.process : arguments[device];
  const std::string_view stream_id = arguments[stream].empty() ? event.thread : arguments[stream];
  return {.kernel = kernel_of(event, is_copy),
          .lane = events_.streams.intern({device_id, stream_id}, [&] {
            return Stream{trace::to_whole(device_id).value_or(0), trace::to_whole(stream_id),
                          std::string(stream_id)};
          })};
}

void Profile::add_host_event(const trace::Event& event, const Kind& kind) {
  HostLane& lane = events_.host[kind.lane];
  const std::int64_t link =
      lane.role == Role::runtime ? link_in(event.counters[correlation]) : external_id_of(event);
  const std::int64_t number = granularity_.tells_context ? event.counters[sequence] : -1;
  lane.events.push_back(
      {event.start_ns, event.start_ns + event.duration_ns, event.line, link, kind.signature,
       lane.thread,
       number >= 0 ? static_cast<std::int32_t>(number % std::numeric_limits<std::int32_t>::max())
                   : no_sequence,
       host_events_++});
}

Id Profile::kernel_of(const trace::Event& event, bool is_copy) {
  const Id plain = events_.kernels.intern(event.name, [&] {
    const bool is_unknown_copy = is_copy && !model::is_copy(event.name);
    return DeviceKernel{std::string(event.name), is_unknown_copy
                                                     ? model::Category::transfer
                                                     : model::category_of_kernel(event.name)};
  });
  const CollectiveMetadata metadata = is_copy ? CollectiveMetadata() : collective_metadata(event);
  const std::string_view size = events_.kernels[plain].transfers() ? event.arguments[bytes] : "";
  if (size.empty() && metadata.name.empty()) return plain;
  return events_.kernels.intern(
      {key_bytes(plain), size, metadata.name, metadata.dtype, metadata.input_elements,
       metadata.output_elements, metadata.group_size, metadata.group_name, metadata.group_ranks},
      [&] {
        DeviceKernel kernel = events_.kernels[plain];
        if (const auto stated = trace::to_whole(size); stated >= 0) kernel.bytes = stated;
        // The profiler gives the metadata to whatever a collective launches, copies and fills too.
        if (!metadata.name.empty() && !kernel.category)
          kernel.category = model::Category::communication;
        if (kernel.communicates()) kernel.collective = collective_of(metadata);
        return kernel;
      });
}

Id Profile::operator_of(std::string_view name, Role role) {
  return events_.operators.intern({key_bytes(role), name}, [&] {
    Operator op(name, role);
    if (step_pattern_ && role == Role::annotation) {
      op.kind = step_pattern_->matches(name) ? model::SpanKind::step : model::SpanKind::annotation;
    }
    return op;
  });
}

Signature Profile::describe(const Operator& op, const Arguments::Texts& texts) {
  const Arguments arguments(op.name, texts);
  lacks_values_ |= op.name == "aten::convolution" && !texts.dims.empty() && texts.values.empty();
  const std::vector<model::Operand> operands = arguments.operands();
  Signature signature{
      &op, model::format_tensors(operands | ranges::views::transform(&model::Operand::dims) |
                                 ranges::to_vector)};
  if (op.work_model != nullptr) signature.work = op.work_model->read(arguments);
  if (setup_.experts) signature.work = completed(std::move(signature.work), *setup_.experts);
  if (op.role == Role::op && (!op.is_aten() || op.work_model == nullptr))
    signature.operands = model::format_operands(operands);
  if (op.communicates) signature.collective = collective_of(op.name, arguments);
  return signature;
}

Id Profile::signature_of(const trace::Event& event, Role role) {
  const Id id = operator_of(event.name, role);
  const Operator& op = events_.operators[id];
  // Values and strides differ from call to call far more than sizes do, so only those that matter
  // count.
  const auto& given = event.arguments;
  const bool has_model = op.work_model != nullptr;
  const Arguments::Texts texts{
      given[dims], given[types], has_model && op.work_model->reads_values ? given[values] : "",
      has_model && (op.computes || has_zero_stride(given[strides])) ? given[strides] : ""};
  if (!op.communicates) {
    return events_.signatures.intern(
        {key_bytes(id), texts.dims, texts.types, texts.values, texts.strides},
        [&] { return describe(op, texts); });
  }
  const CollectiveMetadata metadata = collective_metadata(event);
  const auto [name, type, input, output, size, group, ranks] = metadata;
  return events_.signatures.intern(
      {key_bytes(id), texts.dims, texts.types, name, type, input, output, size, group, ranks}, [&] {
        Signature signature = describe(op, texts);
        if (!metadata.name.empty()) signature.collective = collective_of(metadata);
        return signature;
      });
}

CollectiveMetadata Profile::collective_metadata(const trace::Event& event) {
  const auto& arguments = event.arguments;
  return {arguments[collective_name], arguments[collective_type], arguments[input_elements],
          arguments[output_elements], arguments[group_size],      arguments[group_name],
          arguments[group_ranks]};
}

std::int64_t Profile::external_id_of(const trace::Event& event) {
  return link_in(
      event.counters[event.counters[external_id] != trace::no_counter ? external_id
                                                                      : old_external_id]);
}

}  // namespace perfhost::pytorch
