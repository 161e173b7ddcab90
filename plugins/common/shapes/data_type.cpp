#include "common/shapes/data_type.hpp"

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

const DataType* find_data_type(std::string_view name) {
  const std::string_view family = name.substr(0, name.find('_'));  // f8_e4m3 is an f8
  for (const DataType& type : data_types) {
    if (type.name == family) return &type;
  }
  return nullptr;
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
