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

bool wants_context(const OperatorRecords& records) {
  return std::ranges::any_of(schema_of<timeline::ContextColumns>(),
                             [&](const Field& field) { return records.is_wanted(field.name); });
}

}  // namespace

Profile::Profile(const Setup& setup)
    : setup_(setup), granularity_{setup.options.level == "operator", setup.options.spans} {
  if (setup.options.step) step_pattern_.emplace(*setup.options.step);
}

// The categories with capitals are those of 2021. The profiler before Kineto has none.
void Profile::add(const trace::Event& event, OperatorRecords& records) {
  if (!std::exchange(is_started_, true)) granularity_.tells_context = wants_context(records);
  const std::string_view category = event.category;
  if (category == "cpu_op" || category == "Operator" || event.process == "CPU functions") {
    // Old versions give annotations no category of their own: ProfilerStep#3, Optimizer.step#SGD.
    add_host_event(event, contains(event.name, "#") ? Role::annotation : Role::op);
  } else if (category == "python_function") {
    const bool is_module = event.name.starts_with(module_prefix);
    if (is_module && (granularity_.gives_spans || granularity_.tells_context))
      add_host_event(event, Role::module);
    if (!is_module || !granularity_.gives_spans) records.skip("Python call");
  } else if (is_runtime(category)) {
    add_host_event(event, Role::runtime);
  } else if (category == "kernel" || category == "gpu_memset" || category == "Kernel" ||
             category == "Memset") {
    add_device_event(event, false);
  } else if (category == "gpu_memcpy" || category == "Memcpy") {
    add_device_event(event, true);
  } else if (category == "user_annotation") {
    add_host_event(event, event.name.starts_with(gloo_prefix) ? Role::op : Role::annotation);
  } else {
    add_other_event(event, records);
  }
}

void Profile::add_captured(const trace::Event& event) {
  if (event.category == "cpu_op") add_host_event(event, Role::op);
  if (event.category == "user_annotation") add_host_event(event, Role::annotation);
  if (!is_runtime(event.category)) return;
  add_host_event(event, Role::runtime);
  const std::string_view name = event.arguments[launched_kernel];
  if (name.empty()) return;
  Id& signature = events_.host.back().signature;
  signature = events_.signatures.intern({"launch", key_bytes(signature), name}, [&] {
    Signature named = events_.signatures[signature];
    named.kernel = events_.kernels.intern(name, [&] { return DeviceKernel{std::string(name)}; });
    return named;
  });
}

// Each accelerator's plugin names its own categories, but all give their work a stream.
void Profile::add_other_event(const trace::Event& event, OperatorRecords& records) {
  if (is_no_work(event.category)) return records.skip("annotation");
  if (orders_streams(event)) return records.skip("wait on a device");
  if (event.arguments[stream].empty() && event.arguments[device].empty())
    return records.skip("event of another category");
  if (!unknown_device_categories_.contains(event.category))
    unknown_device_categories_.emplace(event.category);
  add_device_event(event, false);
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

void Profile::add_host_event(const trace::Event& event, Role role) {
  const std::int64_t link =
      role == Role::runtime ? trace::to_whole(event.arguments[correlation]).value_or(no_correlation)
                            : external_id_of(event);
  const std::int64_t number =
      granularity_.tells_context ? trace::to_whole(event.arguments[sequence]).value_or(-1) : -1;
  const Id thread = events_.threads.id_of(event.process, event.thread);
  events_.host.push_back(
      {event.start_ns, event.start_ns + event.duration_ns, event.line, link,
       signature_of(event, role), thread,
       number >= 0 ? static_cast<std::int32_t>(number % std::numeric_limits<std::int32_t>::max())
                   : no_sequence});
}

void Profile::add_device_event(const trace::Event& event, bool is_copy) {
  const auto& arguments = event.arguments;
  const std::string_view device_id = arguments[device].empty() ? event.process : arguments[device];
  const std::string_view stream_id = arguments[stream].empty() ? event.thread : arguments[stream];
  events_.device.push_back({event.start_ns, event.duration_ns, event.line,
                            trace::to_whole(arguments[correlation]).value_or(no_correlation),
                            external_id_of(event), kernel_of(event, is_copy),
                            events_.streams.intern({device_id, stream_id}, [&] {
                              return Stream{trace::to_whole(device_id).value_or(0),
                                            trace::to_whole(stream_id), std::string(stream_id)};
                            })});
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
  const std::string_view current = event.arguments[external_id];
  return trace::to_whole(current.empty() ? event.arguments[old_external_id] : current)
      .value_or(no_correlation);
}

}  // namespace perfhost::pytorch
