// A small JSON value as a tree, for arguments and metadata that are read once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfhost/number.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/text.hpp"

namespace perfhost::trace {

/// Whatever is absent, or of another type than is asked for, is empty.
struct Json {
  std::string key;  ///< of a member of an object
  std::string text;
  std::optional<std::int64_t> integer;  ///< also of `8.0` and `"8"`
  std::vector<Json> items;              ///< of an array or an object

  const Json& operator[](std::size_t index) const;
  const Json& member(std::string_view name) const;
  /// The items, if none is anything but an integer of zero or more.
  std::optional<std::vector<std::int64_t>> sizes() const;
};

/// An integer, which a program that rewrote the trace may have given as `8.0`.
inline std::optional<std::int64_t> to_whole(std::string_view text) {
  constexpr std::size_t safe_digits = 18;
  std::int64_t value = 0;
  std::size_t size = 0;
  for (; size < std::min(text.size(), safe_digits) && is_digit(text[size]); ++size)
    value = (value * 10) + (text[size] - '0');
  if (size == text.size()) [[likely]]
    return size > 0 ? std::optional(value) : std::nullopt;
  consume_suffix(text, ".0");
  return to_int(text);
}

/// Empty if the text is invalid, or longer than 64 KiB. A comma may follow a list's last item.
Json parse_json(std::string_view text);

}  // namespace perfhost::trace
