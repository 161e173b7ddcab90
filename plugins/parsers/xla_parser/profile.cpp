#include "profile.hpp"

#include <fmt/core.h>

#include <perfhost/model/accuracy.hpp>
#include <perfhost/model/classify.hpp>
#include <perfhost/model/operations.hpp>
#include <perfhost/number.hpp>

#include "common/base/text.hpp"
#include "instruction.hpp"
#include "tensorflow.hpp"

namespace perfhost::xla {
namespace {

using model::SpanKind;

std::string program_id_of(const Event& event) {
  const auto id = event[Stat::program_id].integer;
  return id ? std::to_string(static_cast<std::uint64_t>(*id)) : "";
}

/// A TPU's event is named by the instruction's whole text.
std::string_view tpu_instruction(const Event& event) {
  std::string_view name = event.display_name.empty() ? event.name : event.display_name;
  consume(name, "%");
  return cut(name, ' ').before;
}

std::optional<double> positive(const StatValue& stat) {
  const double value = stat.real.value_or(static_cast<double>(stat.integer.value_or(0)));
  return value > 0 && value < 1e30 ? std::optional(value) : std::nullopt;
}

/// The compiler's own counts. It cannot see into a custom call, and both halves of a copy claim all
/// its bytes.
void add_tpu_counts(const Event& event, bool is_custom, XlaKernel& kernel) {
  if (is_custom || kernel.op == model::op::transfer || holds_others(kernel.native_op)) return;
  if (const auto bytes = positive(event[Stat::bytes_accessed])) kernel.work.bytes = bytes;
  if (!kernel.work.flops && !model::has_category(kernel.op, model::Category::communication)) {
    kernel.work.flops = positive(event[Stat::flops]);
    if (kernel.work.flops) kernel.work.accuracy = name_of(model::Accuracy::estimate);
  }
  // The matrix unit rounds f32 to bf16, unless the program asks for more passes.
  if (kernel.work.flops && (kernel.dtype.empty() || kernel.dtype == "f32")) kernel.dtype = "bf16";
}

void add_gpu_kernel(const Event& event, XlaKernel& kernel) {
  std::string_view name = event.name;
  consume_suffix(name, ".kd");
  const gpu::GpuKernel named = gpu::work_named(kernel.library, name);
  kernel.impl = name;
  if (kernel.name.empty()) kernel.name = name;
  if (kernel.op.empty() || kernel.op == "custom_call" ||
      (kernel.op == "fusion" && named.category != "other") || named.op == model::op::transfer) {
    kernel.op = named.op;
    kernel.category = named.category;
  }
  if (kernel.dtype == "f32" && model::runs_in_tf32(name)) kernel.dtype = "tf32";
  for (std::string_view word : words(event[Stat::memcpy_details].text)) {
    if (consume(word, "size:")) kernel.work.bytes = positive({.integer = to_int(word)});
  }
}

}  // namespace

Profile::Profile(const gpu::TraceOptions& options) {
  if (options.step) step_pattern.emplace(*options.step);
}

Id Profile::add_track(std::optional<std::int64_t> device, std::string_view name,
                      std::size_t number) {
  const Line line = device ? device_line(name) : Line::thread;
  consume(name, "Stream #");
  tracks.push_back({line,
                    line == Line::thread   ? fmt::format("thread {}", number)
                    : line == Line::stream ? fmt::format("stream {}", consume_while(name, is_digit))
                                           : "ops",
                    device});
  return static_cast<Id>(tracks.size() - 1);
}

bool Profile::add(const Event& event, Id track) {
  const Track& own = tracks[track];
  switch (own.line) {
    case Line::thread: return add_host_event(event, track);
    case Line::derived: return false;
    case Line::tpu_modules: {
      const auto [module, id] = split_title(event.name);
      runs.push_back({event.interval, program_of({}, id), *own.device});
      return false;
    }
    case Line::stream:
    case Line::tpu_ops: break;
  }
  const std::string_view name =
      own.line == Line::stream ? event[Stat::hlo_op].text : tpu_instruction(event);
  on_devices.push_back({event.interval, event[Stat::correlation_id].integer.value_or(0),
                        instruction_task(event, name, own), track});
  return true;
}

bool Profile::add_host_event(const Event& event, Id track) {
  constexpr std::size_t max_unmatched = 64;
  std::string_view name = event.name;
  if (const auto correlation = event[Stat::correlation_id].integer) {
    const SpanKind kind = contains(name, "Synchronize") ? SpanKind::sync : SpanKind::launch;
    launches.push_back({event.interval, *correlation, named_task(name, kind), track});
  } else if (!event[Stat::hlo_op].text.empty()) {
    const Id task = instruction_task(event, event[Stat::hlo_op].text, tracks[track]);
    on_cpu.push_back({event.interval, event[Stat::producer].integer.value_or(0), task, track});
    Id run = no_id;
    if (const auto id = event[Stat::run_id].integer) {
      run = run_ids_.try_emplace(*id, static_cast<Id>(runs.size())).first->second;
      if (run == runs.size()) runs.push_back({event.interval, tasks[task].program});
    }
    cpu_runs.push_back(run);
  } else if (consume(name, "end: ")) {
    end_markers.push_back({event.interval, event[Stat::consumer].integer.value_or(0),
                           instruction_names.intern(name), track});
    return false;
  } else if (const auto op = tensorflow_op_of(event)) {
    const Id task = tasks.intern({"tensorflow", op->node, op->type, event[Stat::shape].text}, [&] {
      Task made{.holds_others = calls_a_function(op->type)};
      describe_tensorflow(*op, event[Stat::shape].text, made.kernel);
      return made;
    });
    on_cpu.push_back({event.interval, 0, task, track});
    cpu_runs.push_back(no_id);
  } else if (step_pattern ? step_pattern->matches(name)
                          : event[Stat::step_num].integer.has_value()) {
    marks.push_back({event.interval, 0, named_task(name, SpanKind::step), track});
    return true;
  } else {
    // Python's calls start with `$` and their file.
    if (step_pattern && unmatched_ranges.size() < max_unmatched &&
        name.find_first_of("$/:") == std::string_view::npos)
      unmatched_ranges.intern(name);
    return false;
  }
  return true;
}

Id Profile::program_of(std::string_view module, std::string_view id) {
  return program_keys_.intern(id.empty() ? module : id);
}

Id Profile::named_task(std::string_view name, SpanKind kind) {
  return tasks.intern({name_of(kind), name}, [&] {
    Task task{.kind = kind};
    task.kernel.library = "xla";
    task.kernel.name = name;
    task.kernel.op = kind == SpanKind::step   ? "annotation"
                     : kind == SpanKind::sync ? model::op::wait
                                              : model::op::runtime;
    return task;
  });
}

Id Profile::instruction_task(const Event& event, std::string_view name, const Track& track) {
  const std::string_view module = event[Stat::hlo_module].text;
  const std::int64_t number = event[Stat::program_id].integer.value_or(-1);
  const bool is_kernel = track.line == Line::stream;
  const auto describe = [&] {
    Task task{.kind = track.device ? SpanKind::device : SpanKind::op};
    XlaKernel& kernel = task.kernel;
    kernel.library = "xla";
    kernel.name = name;
    kernel.program_id = program_id_of(event);
    const Program* program = programs.find(module, kernel.program_id);
    const Instruction* instruction = program != nullptr ? program->find(name) : nullptr;
    kernel.hlo_module = program != nullptr ? program->name() : module;
    std::string_view op_name = event[Stat::name].text;
    if (op_name.empty() && !event[Stat::tf_op].text.starts_with("XlaModule"))
      op_name = event[Stat::tf_op].text;
    if (instruction != nullptr) {
      describe_instruction(*program, *instruction, kernel);
      op_name = instruction->op_name();
    } else if (!name.empty()) {
      describe_by_name(name, event[Stat::hlo_category].text, kernel);
    }
    set_op_name(op_name, kernel);
    if (is_kernel) add_gpu_kernel(event, kernel);
    if (track.line == Line::tpu_ops) {
      add_tpu_counts(
          event, (instruction != nullptr ? instruction->opcode : kernel.native_op) == "custom-call",
          kernel);
    }
    task.holds_others = !is_kernel && holds_others(kernel.native_op);
    if (name.empty()) return task;
    task.program = program_of(module, kernel.program_id);
    task.instruction = instruction_keys_.intern({key_bytes(task.program), name}, [] { return ""; });
    return task;
  };
  return tasks.intern(
      {key_bytes(track.line), name, module, key_bytes(number), is_kernel ? event.name : "",
       event[Stat::memcpy_details].text, name.empty() ? event[Stat::tf_op].text : ""},
      describe);
}

}  // namespace perfhost::xla
