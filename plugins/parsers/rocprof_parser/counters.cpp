#include "counters.hpp"

#include <fmt/core.h>

#include <cmath>
#include <perfhost/model/classify.hpp>

#include "common/base/text.hpp"

namespace perfhost::rocprof {

std::string_view plain_name(std::string_view kernel) {
  for (const std::string_view suffix : {" [clone .kd]", " (.kd)", ".kd"})
    consume_suffix(kernel, suffix);
  return kernel;
}

bool Counters::is_needed(std::string_view counter) {
  return counter.starts_with("SQ_INSTS_VALU_") || counter.starts_with("TCC_EA") ||
         counter == "TCC_BUBBLE_sum" || counter == "FETCH_SIZE" || counter == "WRITE_SIZE";
}

void Counters::add(std::string_view counter, double value) {
  if (is_needed(counter) && std::isfinite(value) && value >= 0)
    values_[std::string(counter)] += value;
}

std::optional<double> Counters::find(const std::string& counter) const {
  const auto found = values_.find(counter);
  return found != values_.end() ? std::optional(found->second) : std::nullopt;
}

// The formulas are those of rocprofiler-compute's roofline. FETCH_SIZE and WRITE_SIZE are in KiB.

std::optional<double> Counters::bytes_read() const {
  if (const auto size = find("FETCH_SIZE")) return 1024 * *size;
  for (const std::string prefix : {"TCC_EA_", "TCC_EA0_"}) {
    const auto all = find(prefix + "RDREQ_sum");
    const auto small = find(prefix + "RDREQ_32B_sum");
    // From gfx940 on, some requests are of 128 bytes, and leaving them out would halve the result.
    auto large = prefix == "TCC_EA_" ? std::optional(0.0) : find(prefix + "RDREQ_128B_sum");
    if (!large) large = find("TCC_BUBBLE_sum");
    if (all && small && large)
      return (32 * *small) + (128 * *large) + (64 * (*all - *small - *large));
  }
  return std::nullopt;
}

std::optional<double> Counters::bytes_written() const {
  if (const auto size = find("WRITE_SIZE")) return 1024 * *size;
  for (const std::string prefix : {"TCC_EA_", "TCC_EA0_"}) {
    const auto all = find(prefix + "WRREQ_sum");
    const auto large = find(prefix + "WRREQ_64B_sum");
    if (all && large) return (64 * *large) + (32 * (*all - *large));
  }
  return std::nullopt;
}

gpu::Counted Counters::counted(std::string_view kernel) const {
  gpu::Counted counted;
  if (const auto read = bytes_read(), written = bytes_written(); read && written)
    counted.bytes = *read + *written;
  constexpr std::pair<std::string_view, std::string_view> types[]{
      {"F16", "f16"}, {"BF16", "bf16"}, {"F32", "f32"},   {"F64", "f64"},
      {"I8", "int8"}, {"F8", "f8"},     {"XF32", "tf32"}, {"F6F4", "f4"}};
  for (const auto& [suffix, type] : types) {
    if (const auto count = find(fmt::format("SQ_INSTS_VALU_MFMA_MOPS_{}", suffix)))
      counted.flops[type] += 512 * *count;
  }
  const auto category = model::category_of_kernel(kernel);
  if (counted.flops.empty() && category && *category <= model::Category::moe) return counted;
  for (const auto& [suffix, type] : types) {
    for (const auto& [instruction, flops] :
         {std::pair("ADD", 1), {"MUL", 1}, {"TRANS", 1}, {"FMA", 2}}) {
      if (const auto count = find(fmt::format("SQ_INSTS_VALU_{}_{}", instruction, suffix)))
        counted.flops[type] += 64 * flops * *count;
    }
  }
  return counted;
}

}  // namespace perfhost::rocprof
