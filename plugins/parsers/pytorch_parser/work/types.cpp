#include "types.hpp"

#include <perfhost/model/data_types.hpp>
#include <perfhost/text.hpp>
#include <utility>

namespace perfhost::pytorch {
namespace {

constexpr std::pair<std::string_view, std::string_view> tensor_types[]{
    {"float", "f32"},
    {"double", "f64"},
    {"half", "f16"},
    {"bfloat16", "bf16"},
    {"float8_e4m3fn", "f8_e4m3"},
    {"float8_e4m3fnuz", "f8_e4m3"},
    {"float8_e5m2", "f8_e5m2"},
    {"float8_e5m2fnuz", "f8_e5m2"},
    {"float8_e8m0fnu", "e8m0"},
    {"float4_e2m1fn_x2", "u8"},  // two values in each element
    {"complex<float>", "c32"},
    {"complexfloat", "c32"},
    {"complex<double>", "c64"},
    {"complexdouble", "c64"},
    {"signed char", "s8"},
    {"char", "s8"},
    {"unsigned char", "u8"},
    {"byte", "u8"},
    {"qint8", "s8"},
    {"quint8", "u8"},
    {"qint32", "s32"},
    {"unsigned int", "u32"},
    {"short int", "s16"},
    {"short", "s16"},
    {"int", "s32"},
    {"long int", "s64"},
    {"long", "s64"},
    {"long long", "s64"},
    {"__int64", "s64"},
    {"bool", "boolean"},
};

/// In the order of c10::ScalarType.
constexpr std::string_view scalar_types[]{
    "u8",  "s8",  "s16",     "s32", "s64", "f16",     "f32",     "f64",     "",
    "c32", "c64", "boolean", "s8",  "u8",  "s32",     "bf16",    "",        "",
    "",    "",    "",        "",    "",    "f8_e5m2", "f8_e4m3", "f8_e5m2", "f8_e4m3"};

/// Kernels that only copy are compiled for a width, and not for a type.
constexpr std::pair<std::string_view, std::string_view> kernel_types[]{
    {"OpaqueType<1", "u8"},  {"OpaqueType<2", "u16"},    {"OpaqueType<4", "u32"},
    {"OpaqueType<8", "u64"}, {"<c10::BFloat16", "bf16"}, {"<c10::Half", "f16"},
    {"<float", "f32"},       {"<double", "f64"},         {"<long", "s64"},
    {"<int,", "s32"}};

}  // namespace

std::string_view memory_type_named(std::string_view native) {
  consume(native, "c10::");
  const std::string lower = to_lower(native);
  for (const auto& [spelling, common] : tensor_types) {
    if (spelling == lower) return common;
  }
  return {};
}

std::string_view memory_type_numbered(std::optional<std::int64_t> scalar_type) {
  return scalar_type >= 0 && scalar_type < std::ssize(scalar_types) ? scalar_types[*scalar_type]
                                                                    : "";
}

// Later template arguments are those of the arithmetic, which may be wider.
std::string_view memory_type_in(std::string_view kernel_name) {
  std::string_view first;
  std::size_t first_at = std::string_view::npos;
  for (const auto& [spelling, type] : kernel_types) {
    if (const std::size_t at = kernel_name.find(spelling); at < first_at) {
      first = type;
      first_at = at;
    }
  }
  return first;
}

bool is_floating(std::string_view type) {
  return type.starts_with('f') || type == "bf16" || model::is_complex(type);
}

std::string_view promoted(std::string_view a, std::string_view b) {
  if (a == b || b == "boolean") return a;
  if (a == "boolean") return b;
  if (a.empty() || b.empty()) return {};
  if (is_floating(a) != is_floating(b)) return is_floating(a) ? a : b;
  if (model::bits_of(a) != model::bits_of(b)) return model::bits_of(a) > model::bits_of(b) ? a : b;
  return is_floating(a) ? "f32" : "s16";  // f16 with bf16; s8 with u8
}

}  // namespace perfhost::pytorch
