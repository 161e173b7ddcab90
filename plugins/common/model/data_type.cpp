#include "common/model/data_type.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace perfhost::shapes {
namespace {

struct DataType {
  std::string_view name;
  int bits;
  std::string_view dtype;
};

constexpr DataType data_types[]{
    {"f32", 32, "f32"},  {"bf16", 16, "bf16"}, {"f16", 16, "f16"},  {"tf32", 32, "tf32"},
    {"f64", 64, "f64"},  {"c32", 64, "c32"},   {"c64", 128, "c64"}, {"s8", 8, "int8"},
    {"u8", 8, "int8"},   {"int8", 8, "int8"},  {"s4", 4, "int4"},   {"u4", 4, "int4"},
    {"int4", 4, "int4"}, {"f8", 8, "f8"},      {"f6", 6, ""},       {"f4", 4, ""},
    {"e8m0", 8, ""},     {"boolean", 8, ""},   {"s16", 16, ""},     {"u16", 16, ""},
    {"s32", 32, ""},     {"u32", 32, ""},      {"s64", 64, ""},     {"u64", 64, ""},
};

/// A number for a name of up to eight letters, which is quicker to compare. f8_e4m3 is an f8.
constexpr std::uint64_t family_of(std::string_view name) {
  std::uint64_t family = 0;
  for (std::size_t i = 0; i < name.size() && name[i] != '_'; ++i) {
    if (i == sizeof family) return 0;
    family = (family << 8U) | static_cast<unsigned char>(name[i]);
  }
  return family;
}

const DataType* find_data_type(std::string_view name) {
  static constexpr auto families = [] {
    std::array<std::uint64_t, std::size(data_types)> all{};
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = family_of(data_types[i].name);
    return all;
  }();
  const auto* found = std::ranges::find(families, family_of(name));
  return found != families.end() ? &data_types[found - families.begin()] : nullptr;
}

}  // namespace

std::optional<int> bits_of(std::string_view type) {
  const DataType* found = find_data_type(type);
  return found != nullptr ? std::optional(found->bits) : std::nullopt;
}

std::string_view dtype_class(std::string_view memory_type) {
  const DataType* found = find_data_type(memory_type);
  return found != nullptr ? found->dtype : "";
}

}  // namespace perfhost::shapes
