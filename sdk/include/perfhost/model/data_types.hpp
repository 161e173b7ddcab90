// Types in memory, by oneDNN's names, and the classes that the column `dtype` holds.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfhost/text.hpp>
#include <string>
#include <string_view>

namespace perfhost {
namespace model {

struct DataType {
  std::string_view name;
  int bits;
  std::string_view dtype = {};      ///< the class that it is multiplied in, if any
  std::string_view component = {};  ///< of a complex type: the type of its two parts
};

inline constexpr DataType data_types[]{
    {"f32", 32, "f32"},
    {"bf16", 16, "bf16"},
    {"f16", 16, "f16"},
    {"tf32", 32, "tf32"},
    {"f64", 64, "f64"},
    {"c32", 64, "c32", "f32"},
    {"c64", 128, "c64", "f64"},
    {"s8", 8, "int8"},
    {"u8", 8, "int8"},
    {"int8", 8, "int8"},
    {"s4", 4, "int4"},
    {"u4", 4, "int4"},
    {"int4", 4, "int4"},
    {"f8", 8, "f8"},
    {"f6", 6, "f6"},
    {"f4", 4, "f4"},
    {"e8m0", 8},
    {"boolean", 8},
    {"s16", 16},
    {"u16", 16},
    {"s32", 32},
    {"u32", 32},
    {"s64", 64},
    {"u64", 64},
};

/// A quantised type that is stored in blocks, each with its scales.
struct BlockType {
  std::string_view name;  ///< in lower case
  int elements;
  int bytes;
};

/// ggml's types, and the microscaling formats of the Open Compute Project.
inline constexpr BlockType block_types[]{
    {"q1_0", 128, 18},    {"q4_0", 32, 18},   {"q4_1", 32, 20},     {"q5_0", 32, 22},
    {"q5_1", 32, 24},     {"q8_0", 32, 34},   {"q8_1", 32, 36},     {"q2_k", 256, 84},
    {"q3_k", 256, 110},   {"q4_k", 256, 144}, {"q5_k", 256, 176},   {"q6_k", 256, 210},
    {"q8_k", 256, 292},   {"iq1_s", 256, 50}, {"iq1_m", 256, 56},   {"iq2_xxs", 256, 66},
    {"iq2_xs", 256, 74},  {"iq2_s", 256, 82}, {"iq3_xxs", 256, 98}, {"iq3_s", 256, 110},
    {"iq4_xs", 256, 136}, {"iq4_nl", 32, 18}, {"tq1_0", 256, 54},   {"tq2_0", 256, 66},
    {"mxfp4", 32, 17},    {"mxfp6", 32, 25},  {"mxfp8", 32, 33},    {"nvfp4", 64, 36},
};

}  // namespace model

namespace detail {

/// A name's first eight letters before any underscore as a number, which is quicker to compare.
constexpr std::uint64_t type_family(std::string_view name) {
  std::uint64_t family = 0;
  for (std::size_t i = 0; i < name.size() && name[i] != '_'; ++i) {
    if (i == sizeof family) return 0;
    family = (family << 8U) | static_cast<unsigned char>(name[i]);
  }
  return family;
}

inline constexpr auto type_families = [] {
  std::array<std::uint64_t, std::size(model::data_types)> all{};
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = type_family(model::data_types[i].name);
  return all;
}();

}  // namespace detail

namespace model {

/// Null for an unknown name. What follows an underscore is ignored: `f8_e4m3` is an f8.
constexpr const DataType* find_data_type(std::string_view name) {
  const std::uint64_t family = detail::type_family(name);
  for (std::size_t i = 0; i < detail::type_families.size(); ++i) {
    if (detail::type_families[i] == family) return &data_types[i];
  }
  return nullptr;
}

/// Bits in one element of a memory type or a class.
constexpr std::optional<int> bits_of(std::string_view type) {
  const DataType* found = find_data_type(type);
  return found != nullptr ? std::optional(found->bits) : std::nullopt;
}

/// The same, and for a block type its bits for each element: 4.5 for `q4_K`.
inline std::optional<double> stored_bits_of(std::string_view type) {
  if (const auto bits = bits_of(type)) return *bits;
  const std::string lower = to_lower(type);
  for (const auto& [name, elements, bytes] : block_types) {
    if (name == lower) return 8.0 * bytes / elements;
  }
  return std::nullopt;
}

/// The class that a memory type is multiplied in: `int8` for `u8`. Empty if it has none.
constexpr std::string_view dtype_class(std::string_view memory_type) {
  const DataType* found = find_data_type(memory_type);
  return found != nullptr ? found->dtype : "";
}

constexpr bool is_complex(std::string_view type) {
  const DataType* found = find_data_type(type);
  return found != nullptr && !found->component.empty();
}

/// The class whose peak rate holds for a type: `f32` for `c32`. One without a class stays as it is.
constexpr std::string_view rated_class(std::string_view type) {
  const DataType* found = find_data_type(type);
  if (found == nullptr || found->dtype.empty()) return type;
  return found->component.empty() ? found->dtype : found->component;
}

}  // namespace model
}  // namespace perfhost
