#include "profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <perfhost/model/classify.hpp>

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

bool wants_context(const OperatorRecords& records) {
  return std::ranges::any_of(schema_of<timeline::ContextColumns>(),
                             [&](const Field& field) { return records.is_wanted(field.name); });
}

}  // namespace

Profile::Profile(const Options& options)
    : granularity_{options.level == "operator", options.spans} {
  if (options.step) step_pattern_.emplace(*options.step);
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
  } else if (category.ends_with("_runtime") || category.ends_with("_driver") ||
             category == "Runtime") {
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
    if (id) events_.device_names[*id] = properties.member("name").text;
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
  const Timeline trace(events_, granularity_, ending.is_cut);
  if (!ending.is_cut) check_step_pattern(trace);
  add_records(trace, events_, granularity_, ending, records);
  warn_of_gaps(trace, ending.is_cut, records);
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

Id Profile::signature_of(const trace::Event& event, Role role) {
  const Id id = operator_of(event.name, role);
  const Operator& op = events_.operators[id];
  // Values differ from call to call far more than sizes do, so only those that are read count.
  const std::string_view sizes = event.arguments[dims];
  const std::string_view used_types =
      op.layout != nullptr || op.communicates ? event.arguments[types] : "";
  const std::string_view used_values =
      op.layout != nullptr && op.layout->values != 0 ? event.arguments[values] : "";
  const auto describe = [&] {
    const Arguments arguments(sizes, used_types, used_values);
    lacks_values_ |= op.name == "aten::convolution" && !sizes.empty() && used_values.empty();
    Signature signature{&op, model::format_tensors(arguments.tensors()),
                        op.layout != nullptr ? op.layout->read(arguments, *op.layout) : Work()};
    if (!op.communicates) return signature;
    const CollectiveMetadata metadata = collective_metadata(event);
    signature.collective =
        metadata.name.empty() ? collective_of(op.name, arguments) : collective_of(metadata);
    return signature;
  };
  if (!op.communicates)
    return events_.signatures.intern({key_bytes(id), sizes, used_types, used_values}, describe);
  const auto [name, type, input, output, size, group, ranks] = collective_metadata(event);
  return events_.signatures.intern(
      {key_bytes(id), sizes, used_types, name, type, input, output, size, group, ranks}, describe);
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
