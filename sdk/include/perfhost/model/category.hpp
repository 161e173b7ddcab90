// The values of the column `category`: what kind of work a record is, in any library.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace perfhost::model {

enum class Category : std::uint8_t {
  matmul,
  convolution,
  attention,
  moe,
  normalization,
  elementwise,
  reduction,
  embedding,
  data_movement,  ///< copies and changes of layout within one memory
  optimizer,
  transfer,  ///< copies over a link, such as from the host to a device
  communication,
  wait,      ///< the host, blocked on a device
  overhead,  ///< views, allocation and dispatch
  other,
};

/// In the order of the enumeration.
inline constexpr std::array<std::string_view, 15> category_names{
    "matmul",      "convolution",   "attention", "moe",           "normalization",
    "elementwise", "reduction",     "embedding", "data_movement", "optimizer",
    "transfer",    "communication", "wait",      "overhead",      "other"};

constexpr std::string_view name_of(Category category) {
  return category_names[static_cast<std::size_t>(category)];
}

constexpr std::optional<Category> category_named(std::string_view name) {
  for (std::size_t i = 0; i < category_names.size(); ++i) {
    if (category_names[i] == name) return static_cast<Category>(i);
  }
  return std::nullopt;
}

}  // namespace perfhost::model
