#include "common/shapes/keyed.hpp"

#include <perfhost/number.hpp>
#include <perfhost/text.hpp>

namespace perfhost::shapes {

std::optional<Keyed> Keyed::parse(std::string_view shape) {
  Keyed keyed;
  while (!shape.empty()) {
    if (consume(shape, "_")) continue;
    const std::string_view key = consume_while(shape, is_letter);
    const std::string_view number =
        consume_while(shape, [](char c) { return is_digit(c) || c == '-' || c == '.'; });
    if (key.empty()) return std::nullopt;
    if (contains(number, ".")) continue;
    const auto size = to_int(number);
    if (!size) return std::nullopt;
    keyed.sizes_.emplace_back(key, *size);
  }
  return keyed;
}

std::optional<std::int64_t> Keyed::find(std::string_view key) const {
  for (const auto& [name, size] : sizes_) {
    if (name == key) return size;
  }
  return std::nullopt;
}

}  // namespace perfhost::shapes
