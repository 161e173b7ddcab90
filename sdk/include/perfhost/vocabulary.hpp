// The columns whose name, type and meaning all plugins share.
#pragma once

#include <perfhost/error.hpp>
#include <perfhost/schema.hpp>
#include <span>
#include <string_view>

namespace perfhost {

struct Term {
  std::string_view name;
  Type type;
  Fold fold;
  std::string_view help;

  Field field() const { return {std::string(name), type, fold, std::string(help)}; }
};

/// Every parser's output starts with these, null where the log is silent.
inline constexpr Term record_terms[]{
    {"source", Type::text, Fold::same, "the input that holds the record"},
    {"line", Type::integer, Fold::min, "its line there, from 1"},
    {"library", Type::text, Fold::same, "the library that wrote the log, in lower case"},
    {"library_version", Type::text, Fold::same, "its version"},
    {"scope", Type::text, Fold::same, "part of a log that must not be added to other parts"},
    {"event", Type::text, Fold::same, "exec, create, or note (a diagnostic)"},
    {"engine", Type::text, Fold::same, "cpu, gpu or another kind of device"},
    {"isa", Type::text, Fold::same, "instruction set that the log names, such as avx2"},
    {"threads", Type::integer, Fold::same, "threads that the log names"},
    {"device_name", Type::text, Fold::same, "the device, as the log names it"},
    {"op", Type::text, Fold::same, "kind of operation: convolution, matmul, reorder..."},
    {"native_op", Type::text, Fold::same, "the log's own word for it"},
    {"name", Type::text, Fold::same, "name of the layer or kernel"},
    {"impl", Type::text, Fold::same, "implementation that ran"},
    {"direction", Type::text, Fold::same, "forward, backward, backward_data or backward_weights"},
    {"dtype", Type::text, Fold::same,
     "type that the multiply runs in: f64, f32, tf32, f16, bf16, f8, f6, f4, int8, int4, c32 or "
     "c64"},
    {"src_dtype", Type::text, Fold::same, "type of the input in memory"},
    {"wei_dtype", Type::text, Fold::same, "type of the weights in memory"},
    {"dst_dtype", Type::text, Fold::same, "type of the output in memory"},
    {"shape", Type::text, Fold::same, "the problem, in the common notation"},
    {"time_ms", Type::real, Fold::mean, "mean time of one call"},
    {"calls", Type::integer, Fold::sum, "calls that the record stands for, over all iterations"},
    {"start_ms", Type::real, Fold::min, "start of the call, on the log's clock"},
    {"iterations", Type::integer, Fold::same, "runs of the model that this source and scope cover"},
};

/// A plugin that adds one of these names gives it this type and meaning.
inline constexpr Term shared_terms[]{
    {"message", Type::text, Fold::same, "text of a note"},
    {"batch", Type::integer, Fold::same, "independent products in the equal GEMM"},
    {"m", Type::integer, Fold::same, "rows of the equal GEMM's result"},
    {"n", Type::integer, Fold::same, "columns of the equal GEMM's result"},
    {"k", Type::integer, Fold::same, "length of the equal GEMM's sums"},
    {"macs", Type::real, Fold::mean, "multiply-adds of one call, counted densely"},
    {"flops", Type::real, Fold::mean, "operations of one call, two per multiply-add"},
    {"useful_flops", Type::real, Fold::mean, "flops without the taps on padding"},
    {"bytes", Type::real, Fold::mean, "bytes that one call must read and write"},
    {"peak_gflops", Type::real, Fold::same, "the device's peak for the record's dtype"},
    {"peak_gbps", Type::real, Fold::same, "the device's memory bandwidth, in 10^9 bytes a second"},
    {"intensity", Type::real, Fold::same, "flops per byte"},
    {"ideal_ms", Type::real, Fold::mean, "the larger of flops / peak and bytes / bandwidth"},
    {"bound", Type::text, Fold::same, "which of the two is larger: compute or memory"},
    {"gflops", Type::real, Fold::rate, "10^9 flops a second achieved"},
    {"gbps", Type::real, Fold::rate, "10^9 bytes a second achieved"},
    {"efficiency_pct", Type::real, Fold::rate, "100 * ideal_ms / time"},
    {"lost_ms", Type::real, Fold::sum, "max(0, time - ideal_ms) * calls"},
    {"total_ms", Type::real, Fold::sum, "time of all calls"},
    {"min_ms", Type::real, Fold::min, "time of the fastest call"},
    {"max_ms", Type::real, Fold::max, "time of the slowest call"},
    {"share_pct", Type::real, Fold::sum, "share of the time of its scope and event"},
    {"iteration", Type::integer, Fold::same, "the run of the model that the record belongs to"},
    {"position", Type::integer, Fold::same, "the record's place within an iteration"},
};

/// Where a call stands in the job and the model. Any parser may fill these, and the host adds those
/// that it lacks. Unlike the names above, they may also be a plugin's or a table's own, of any
/// type.
inline constexpr Term context_terms[]{
    {"category", Type::text, Fold::same,
     "kind of work, from op or else the kernel's name; never null"},
    {"rank", Type::integer, Fold::same, "the process's rank in its job"},
    {"module", Type::text, Fold::same,
     "innermost layer of the model around the call or its launch"},
    {"module_type", Type::text, Fold::same, "that layer's class"},
    {"module_path", Type::text, Fold::same, "all such layers, outermost first"},
    {"annotation", Type::text, Fold::same, "innermost range that the user named, step marks aside"},
    {"training_pass", Type::text, Fold::same, "forward, backward or optimizer"},
    {"message_bytes", Type::integer, Fold::same, "the whole buffer of a collective"},
    {"group_size", Type::integer, Fold::same, "the ranks that take part in it"},
};

/// What a parser fills under its option `spans`; see model/span.hpp. These names are not reserved
/// either.
inline constexpr Term span_terms[]{
    {"span_kind", Type::text, Fold::same,
     "step, annotation, module, operator, launch, sync or device"},
    {"span_start_ns", Type::integer, Fold::min, "start of the interval, on the log's clock"},
    {"span_end_ns", Type::integer, Fold::max, "its end"},
    {"track", Type::text, Fold::same, "the thread or stream that it is on"},
    {"span_id", Type::integer, Fold::same, "its number, which is unique within the source"},
    {"parent_span_id", Type::integer, Fold::same, "the innermost span around it on its track"},
    {"launch_span_id", Type::integer, Fold::same, "of work on a device: the span that started it"},
};

/// What a parser knows of the log's own steps (see model/step.hpp) and of the job's ranks. These
/// names are not reserved either.
inline constexpr Term job_terms[]{
    {"phase", Type::text, Fold::same,
     "setup for a call before the first step, and stray for one after the last"},
    {"step_ms", Type::real, Fold::same, "length of the step that the call belongs to"},
    {"step_busy_ms", Type::real, Fold::same, "the part of that step in which the device was busy"},
    {"world_size", Type::integer, Fold::same, "the ranks of the whole job"},
    {"process_group", Type::text, Fold::same, "name of the group that a collective runs in"},
    {"group_ranks", Type::text, Fold::same, "the ranks of that group, as the log lists them"},
};

/// What a log may add about a call's work and its device, for the stages that rate it. These names
/// are not reserved either.
inline constexpr Term work_terms[]{
    {"work_accuracy", Type::text, Fold::same,
     "lower_bound, upper_bound, estimate or measured, unless flops and bytes follow exactly from "
     "the shape"},
    {"operands", Type::text, Fold::same,
     "sizes and types of a custom operator's tensors, on the record that does its work"},
    {"clock_ghz", Type::real, Fold::mean, "the device's clock, as measured during the call"},
    {"device_cores", Type::integer, Fold::same, "the SMs or compute units that the process has"},
    {"device_capability", Type::text, Fold::same, "the device's compute capability, such as 9.0"},
    {"device_memory_bytes", Type::integer, Fold::same, "the size of its memory"},
    {"device_clock_ghz", Type::real, Fold::same, "its highest clock"},
    {"device_peak_gflops", Type::real, Fold::same, "its bf16 peak, where the log states one"},
    {"device_peak_gbps", Type::real, Fold::same, "its memory bandwidth, where the log states one"},
};

/// Null unless the name is that of a context, span, job or work column.
constexpr const Term* find_unreserved_term(std::string_view name) {
  for (const auto terms : {std::span<const Term>(context_terms), std::span<const Term>(span_terms),
                           std::span<const Term>(job_terms), std::span<const Term>(work_terms)}) {
    for (const Term& term : terms) {
      if (term.name == name) return &term;
    }
  }
  return nullptr;
}

/// Null unless the name is that of a record column or a shared one.
constexpr const Term* find_term(std::string_view name) {
  for (const auto terms :
       {std::span<const Term>(record_terms), std::span<const Term>(shared_terms)}) {
    for (const Term& term : terms) {
      if (term.name == name) return &term;
    }
  }
  return nullptr;
}

/// The field of a name that is in the vocabulary.
inline Field standard_field(std::string_view name) {
  const Term* term = find_term(name);
  if (term == nullptr) throw Error(in_quotes(name) + " is not a standard column");
  return term->field();
}

}  // namespace perfhost
