#include "profile.hpp"

namespace perfhost::pytorch {

// The categories with capitals are those of 2021. The profiler before Kineto has none.
void Profile::add(const trace::Event& event, OperatorRecords& records) {
  const std::string_view category = event.category;
  if (category == "cpu_op" || category == "Operator" || event.process == "CPU functions") {
    // Old versions give annotations no category of their own: ProfilerStep#3, Optimizer.step#SGD.
    add_host_event(event, contains(event.name, "#") ? Role::annotation : Role::op);
  } else if (category == "python_function") {
    const bool is_wanted = granularity_.gives_spans && event.name.starts_with(module_prefix);
    is_wanted ? add_host_event(event, Role::module) : records.skip("Python call");
  } else if (category.ends_with("_runtime") || category.ends_with("_driver") ||
             category == "Runtime") {
    add_host_event(event, Role::runtime);
  } else if (category == "kernel" || category == "gpu_memcpy" || category == "gpu_memset" ||
             category == "Kernel" || category == "Memcpy" || category == "Memset") {
    add_device_event(event);
  } else if (category == "user_annotation") {
    add_host_event(event, Role::annotation);
  } else {
    const bool is_annotation = category == "gpu_user_annotation" || category == "Trace";
    records.skip(is_annotation ? "annotation" : "event of another category");
  }
}

void Profile::add_metadata(std::string_view key, const trace::Json& value) {
  if (key == "distributedInfo") {
    events_.rank = value.member("rank").integer;
    return;
  }
  for (const trace::Json& properties : value.items) {
    const auto id = properties.member("id").integer;
    if (id) events_.device_names[*id] = properties.member("name").text;
  }
}

void Profile::emit(const trace::Ending& ending, OperatorRecords& records) {
  if (lacks_values_ && granularity_.joins_chains) {
    records.note(
        "convolutions have no shape, because the trace lacks their strides and padding; PyTorch "
        "records those from version 2.1");
  }
  report(events_, granularity_, ending, records);
}

void Profile::add_host_event(const trace::Event& event, Role role) {
  const std::int64_t link =
      role == Role::runtime ? trace::to_whole(event.arguments[correlation]).value_or(no_correlation)
                            : external_id_of(event);
  const Id thread = events_.threads.id_of(event.process, event.thread);
  events_.host.push_back({event.start_ns, event.start_ns + event.duration_ns, event.line, link,
                          signature_of(event, role), thread});
}

void Profile::add_device_event(const trace::Event& event) {
  const auto& arguments = event.arguments;
  const std::string_view device_id = arguments[device].empty() ? event.process : arguments[device];
  const std::string_view stream_id = arguments[stream].empty() ? event.thread : arguments[stream];
  events_.device.push_back({event.start_ns, event.duration_ns, event.line,
                            trace::to_whole(arguments[correlation]).value_or(no_correlation),
                            external_id_of(event), events_.kernel_names.intern(event.name),
                            events_.streams.intern({device_id, stream_id}, [&] {
                              return Stream{trace::to_whole(device_id).value_or(0),
                                            trace::to_whole(stream_id), std::string(stream_id)};
                            })});
}

Id Profile::signature_of(const trace::Event& event, Role role) {
  const Id id = events_.operators.intern({key_bytes(role), event.name},
                                         [&] { return Operator(event.name, role); });
  const Operator& op = events_.operators[id];
  // Values differ from call to call far more than sizes do, so only those that are read count.
  const std::string_view sizes = event.arguments[dims];
  const std::string_view used_types = op.layout != nullptr ? event.arguments[types] : "";
  const std::string_view used_values =
      op.layout != nullptr && op.layout->values != 0 ? event.arguments[values] : "";
  return events_.signatures.intern({key_bytes(id), sizes, used_types, used_values}, [&] {
    const Arguments arguments(sizes, used_types, used_values);
    lacks_values_ |= op.name == "aten::convolution" && !sizes.empty() && used_values.empty();
    return Signature{&op, model::format_tensors(arguments.tensors()),
                     op.layout != nullptr ? op.layout->read(arguments, *op.layout) : Work()};
  });
}

std::int64_t Profile::external_id_of(const trace::Event& event) {
  const std::string_view current = event.arguments[external_id];
  return trace::to_whole(current.empty() ? event.arguments[old_external_id] : current)
      .value_or(no_correlation);
}

}  // namespace perfhost::pytorch
