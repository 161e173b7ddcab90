#include "types.hpp"

#include <perfhost/text.hpp>
#include <utility>

#include "common/base/text.hpp"

namespace perfhost::cublas {

std::string_view operand_type(std::string_view name) {
  constexpr std::pair<std::string_view, std::string_view> types[]{
      {"R_16F", "f16"},         {"R_16BF", "bf16"},       {"R_32F", "f32"},
      {"R_64F", "f64"},         {"C_32F", "c32"},         {"C_64F", "c64"},
      {"R_8I", "s8"},           {"R_8U", "u8"},           {"R_32I", "s32"},
      {"R_8F_E4M3", "f8_e4m3"}, {"R_8F_E5M2", "f8_e5m2"}, {"R_6F_E2M3", "f6_e2m3"},
      {"R_6F_E3M2", "f6_e3m2"}, {"R_4F_E2M1", "f4_e2m1"}};
  consume(name, "CUDA_");
  for (const auto& [spelling, type] : types) {
    if (name == spelling) return type;
  }
  return {};
}

std::string_view compute_type(std::string_view name) {
  consume(name, "CUBLAS_");
  consume_suffix(name, "_PEDANTIC");
  if (!consume(name, "COMPUTE_")) return operand_type(name);
  if (name == "32F_FAST_TF32") return "tf32";
  if (name == "32F_FAST_16F") return "f32_fast_f16";
  if (name == "32F_FAST_16BF") return "f32_fast_bf16";
  return operand_type("R_" + std::string(name.substr(0, 3)));
}

}  // namespace perfhost::cublas
