#include "metrics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <perfhost/error.hpp>

#include "common/base/numbers.hpp"
#include "common/base/text.hpp"
#include "common/base/units.hpp"

namespace perfhost::ncu {
namespace {

constexpr std::string_view device_prefix = "device__attribute_";
constexpr std::string_view tensor_counter = "__ops_path_tensor_";

/// Of the part of a unit above or below its slash.
double factor_of(std::string_view unit) {
  if (const auto ns = ns_in(unit)) return *ns / 1e9;
  if (const auto bytes = bytes_in(unit)) return *bytes;
  const std::string lower = to_lower(unit);
  return lower == "khz" ? 1e3 : lower == "mhz" ? 1e6 : lower == "ghz" ? 1e9 : 1;
}

std::string_view type_of_operands(std::string_view source) {
  constexpr std::pair<std::string_view, std::string_view> types[]{
      {"fp8", "f8"},    {"fp6", "f6"},   {"fp4", "f4"},    {"bf16", "bf16"}, {"fp16", "f16"},
      {"tf32", "tf32"}, {"fp64", "f64"}, {"int8", "int8"}, {"int4", "int4"}};
  for (const auto& [word, type] : types) {
    if (contains(source, word)) return type;
  }
  return {};
}

}  // namespace

bool is_needed(std::string_view metric) {
  if (consume(metric, device_prefix))
    return metric == "display_name" || metric == "multiprocessor_count" || metric == "total_memory";
  if (metric == "Duration" || metric.starts_with("gpu__time_")) return true;
  if (metric.starts_with("dram__"))
    return (contains(metric, "__bytes") || contains(metric, "__sectors")) &&
           (metric.ends_with(".sum") || metric.ends_with(".sum.per_second"));
  if (!metric.starts_with("sm__") && !metric.starts_with("smsp__")) return false;
  if (contains(metric, "__pipe_tensor") && contains(metric, "cycles_active"))
    return contains(metric, ".avg") && !metric.ends_with("peak_sustained");
  const bool counts =
      contains(metric, "__sass_thread_inst_executed_op_") || contains(metric, tensor_counter);
  return metric.ends_with("__cycles_elapsed.avg.per_second") ||
         (counts && (metric.ends_with(".sum") || metric.ends_with(".sum.per_cycle_elapsed")));
}

std::optional<double> value_of(std::string_view metric, std::string_view unit,
                               std::string_view text) {
  const bool is_time = metric == "Duration" || metric.starts_with("gpu__time_");
  if (is_time && !ns_in(unit))
    throw Malformed("unknown unit",
                    fmt::format("{} is in {}, which is no unit of time", metric, in_quotes(unit)));
  const auto [above, below] = cut(unit, '/');
  // Only base units are printed without a fraction.
  const bool is_whole =
      below.empty() && unit != "%" && (is_time ? ns_in(unit) == 1 : factor_of(unit) == 1);
  const auto value = read_localised(text, is_whole ? Whole::yes : Whole::no);
  if (!value || !std::isfinite(*value) || *value < 0) return std::nullopt;
  return *value * factor_of(above) / factor_of(below);
}

void Metrics::add(std::string_view metric, std::string_view unit, std::string_view text) {
  if (!is_needed(metric)) return;
  if (metric.ends_with("display_name")) {
    device_.name = text;
  } else if (const auto value = value_of(metric, unit, text);
             value && !metric.starts_with(device_prefix)) {
    values_.try_emplace(std::string(metric), *value);
  } else if (value > 0 && value < 1e15) {
    (metric.ends_with("count") ? device_.cores : device_.memory_bytes) =
        static_cast<std::int64_t>(*value);
  }
}

std::optional<double> Metrics::find(const std::string& metric) const {
  const auto found = values_.find(metric);
  return found != values_.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<double> Metrics::seconds() const {
  for (const char* metric : {"gpu__time_duration.sum", "Duration", "gpu__time_duration.avg",
                             "gpu__time_active.avg", "gpu__time_active.sum"}) {
    if (const auto time = find(metric)) return time;
  }
  return std::nullopt;
}

bool Metrics::has_only_active_time() const {
  return seconds() && !find("gpu__time_duration.sum") && !find("Duration") &&
         !find("gpu__time_duration.avg");
}

std::optional<double> Metrics::total(const std::string& counter) const {
  if (const auto sum = find(counter + ".sum")) return sum;
  const auto time = seconds();
  if (const auto rate = find(counter + ".sum.per_second"); rate && time) return *rate * *time;
  const auto per_cycle = find(counter + ".sum.per_cycle_elapsed");
  auto hertz = find(counter.substr(0, counter.find("__")) + "__cycles_elapsed.avg.per_second");
  if (!hertz) hertz = find("sm__cycles_elapsed.avg.per_second");
  return per_cycle && hertz && time ? std::optional(*per_cycle * *hertz * *time) : std::nullopt;
}

std::optional<double> Metrics::dram_bytes() const {
  if (const auto bytes = find("dram__bytes.sum")) return bytes;
  for (const auto& [stem, size] : {std::pair<std::string, double>("dram__bytes_", 1),
                                   {"dram__bytes_op_", 1},
                                   {"dram__sectors_", 32}}) {
    const auto read = find(stem + "read.sum");
    const auto written = find(stem + "write.sum");
    if (read && written) return size * (*read + *written);
  }
  return total("dram__bytes");
}

/// The counters overlap: those of an instruction, a result's type or sparsity divide a broader one.
/// So for each type of operands only the broadest kind that was recorded counts.
std::map<std::string_view, double> Metrics::tensor_flops() const {
  std::map<std::string, std::map<unsigned, std::map<std::string, double>>> by_source;
  for (const auto& [metric, value] : values_) {
    if (!contains(metric, tensor_counter) || !contains(metric, "_src_") ||
        contains(metric, "_realtime"))
      continue;
    const std::string counter(cut(metric, '.').before);
    const std::string source = counter.substr(counter.find("_src_") + 5);
    unsigned narrowing = 0;
    for (const char* part : {"smsp__", "tensor_op_", "_sparsity", "_dst_"})
      narrowing = (narrowing << 1U) | unsigned{contains(counter, part)};
    if (const auto count = total(counter))
      by_source[source.substr(0, std::min(source.find("_dst_"), source.find("_sparsity")))]
               [narrowing][counter] = *count;
  }
  std::map<std::string_view, double> flops;
  for (const auto& [source, kinds] : by_source) {
    if (type_of_operands(source).empty()) continue;
    for (const auto& [counter, count] : kinds.begin()->second)
      flops[type_of_operands(source)] += count;
  }
  return flops;
}

bool Metrics::lacks_tensor_counts(std::string_view kernel) const {
  std::optional<bool> were_active;
  for (const auto& [metric, value] : values_) {
    if (contains(metric, "__pipe_tensor")) were_active = were_active.value_or(false) || value > 0;
  }
  const auto names_them = [&](std::string_view part) { return contains(kernel, part); };
  constexpr std::string_view signs[]{"tensorop", "gmma",  "hmma",   "imma",  "wmma",  "s1688",
                                     "s16816",   "h1688", "h16816", "nvjet", "flash", "fmha"};
  if (!were_active.value_or(std::ranges::any_of(signs, names_them))) return false;
  return std::ranges::none_of(tensor_flops(), [](const auto& type) { return type.second > 0; });
}

gpu::Counted Metrics::counted(std::string_view kernel) const {
  gpu::Counted counted{.bytes = dram_bytes()};
  if (lacks_tensor_counts(kernel)) return counted;
  // As in the roofline sections of Nsight Compute 2025.3, where an f16 instruction works on a pair.
  struct Instruction {
    const char* name;
    std::string_view type;
    double flops;
  };
  constexpr Instruction instructions[]{{"fadd", "f32", 1}, {"fmul", "f32", 1}, {"ffma", "f32", 2},
                                       {"dadd", "f64", 1}, {"dmul", "f64", 1}, {"dfma", "f64", 2},
                                       {"hadd", "f16", 2}, {"hmul", "f16", 2}, {"hfma", "f16", 4}};
  for (const auto& [name, type, flops] : instructions) {
    auto count = total(fmt::format("smsp__sass_thread_inst_executed_op_{}_pred_on", name));
    if (!count) count = total(fmt::format("sm__sass_thread_inst_executed_op_{}_pred_on", name));
    if (count) counted.flops[type] += *count * flops;
  }
  for (const auto& [type, flops] : tensor_flops()) {
    // That the tensor cores did nothing does not say what the others did.
    if (flops > 0) counted.flops[type] += flops;
  }
  return counted;
}

}  // namespace perfhost::ncu
