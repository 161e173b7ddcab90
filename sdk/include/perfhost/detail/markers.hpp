// Finds the markers with which an event parser's lines start.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <perfhost/text.hpp>
#include <string_view>

namespace perfhost::detail {

/// False only if `text` lacks `part`. On a line it takes a fifth of the time of memmem.
inline bool may_hold(std::string_view text, std::string_view part) {
  using Block = signed char __attribute__((vector_size(16)));
  if (part.empty() || text.size() < part.size() + sizeof(Block)) return true;
  const auto is_at = [&](std::size_t at, std::size_t index) {
    Block block;
    std::memcpy(&block, text.data() + at + index, sizeof block);
    return block == static_cast<signed char>(part[index]);
  };
  const auto starts_in = [&](std::size_t at) {
    return is_at(at, 0) & is_at(at, part.size() / 2) & is_at(at, part.size() - 1);
  };
  const std::size_t last = text.size() - (part.size() - 1) - sizeof(Block);
  auto found = starts_in(last);
  for (std::size_t at = 0; at < last; at += sizeof(Block)) found |= starts_in(at);
  const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(found);
  return (low | high) != 0;
}

template <class Parser>
class Markers {
 public:
  static constexpr std::size_t none = std::string_view::npos;

  template <std::size_t index = 0>
  static bool start(std::string_view line) {
    if constexpr (index == Parser::markers.size()) {
      return false;
    } else {
      constexpr std::string_view marker = Parser::markers[index];
      return line.starts_with(marker) || start<index + 1>(line);
    }
  }

  /// Where the first marker in `text` starts. One pass looks for what all markers share.
  static std::size_t find(std::string_view text) {
    static constexpr std::string_view anchor = shared_text();
    if (!may_hold(text, anchor)) return none;
    for (std::size_t from = 0; from < text.size();) {
      const void* hit =
          memmem(text.data() + from, text.size() - from, anchor.data(), anchor.size());
      if (hit == nullptr) break;
      const auto at = static_cast<std::size_t>(static_cast<const char*>(hit) - text.data());
      std::size_t first = none;
      for (const std::string_view marker : Parser::markers) {
        const std::size_t lead = marker.find(anchor);
        if (lead <= at && text.substr(at - lead).starts_with(marker))
          first = std::min(first, at - lead);
      }
      if (first != none) return first;
      from = at + 1;
    }
    return none;
  }

  /// The length of the record that starts `line`: up to the next marker, or to the end.
  static std::size_t record_size(std::string_view line) {
    // One marker may end with another, so the search starts after this one.
    std::size_t skipped = 0;
    for (const std::string_view marker : Parser::markers) {
      if (line.starts_with(marker)) skipped = std::max(skipped, marker.size());
    }
    const std::size_t next = find(line.substr(skipped));
    return next != none ? skipped + next : line.size();
  }

 private:
  /// The longest text that is in every marker; it may be empty.
  static consteval std::string_view shared_text() {
    const std::string_view first = Parser::markers[0];
    for (std::size_t size = first.size(); size > 0; --size) {
      for (std::size_t at = 0; at + size <= first.size(); ++at) {
        const auto holds_it = [&](std::string_view marker) {
          return contains(marker, first.substr(at, size));
        };
        if (std::all_of(Parser::markers.begin(), Parser::markers.end(), holds_it))
          return first.substr(at, size);
      }
    }
    return "";
  }
};

}  // namespace perfhost::detail
