// Cutting and mending text, in any locale.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// Removes `prefix` if `text` starts with it, and says whether it did.
constexpr bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Removes and returns the longest start of `text` whose characters satisfy `accept`.
constexpr std::string_view consume_while(std::string_view& text, auto accept) {
  std::size_t size = 0;
  while (size < text.size() && accept(text[size])) ++size;
  const std::string_view taken = text.substr(0, size);
  text.remove_prefix(size);
  return taken;
}

/// Both are views into the text that was cut, also when empty.
struct Halves {
  std::string_view before;
  std::string_view after;
};

/// Cuts at the first separator. Without one, all of the text is `before`.
constexpr Halves cut(std::string_view text, char separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string_view::npos) return {text, text.substr(text.size())};
  return {text.substr(0, at), text.substr(at + 1)};
}

/// Cuts at the last separator. Without one, all of the text is `before`.
constexpr Halves cut_last(std::string_view text, char separator) {
  const std::size_t at = text.rfind(separator);
  if (at == std::string_view::npos) return {text, text.substr(text.size())};
  return {text.substr(0, at), text.substr(at + 1)};
}

/// Every field, empty ones too.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> fields;
  fields.reserve(16);
  for (std::size_t at = 0; (at = text.find(separator)) != std::string_view::npos;) {
    fields.push_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  fields.push_back(text);
  return fields;
}

/// The runs of characters between white space.
inline std::vector<std::string_view> words(std::string_view text) {
  std::vector<std::string_view> found;
  while (!(text = trim(text)).empty()) {
    found.push_back(consume_while(text, [](char c) { return !is_space(c); }));
  }
  return found;
}

inline std::string to_lower(std::string_view text) {
  std::string lower(text);
  const auto to_lower_at = [start = lower.data()](std::size_t at) {
    start[at] =
        static_cast<char>(start[at] + (start[at] >= 'A' && start[at] <= 'Z' ? 'a' - 'A' : 0));
  };
  constexpr std::size_t block = 16;  // of a fixed size, so that compilers use vectors
  std::size_t at = 0;
  for (; at + block <= text.size(); at += block) {
    for (std::size_t i = 0; i < block; ++i) to_lower_at(at + i);
  }
  for (; at < text.size(); ++at) to_lower_at(at);
  return lower;
}

/// Bytes of the UTF-8 character that starts `text`, or 0 if it is not one (RFC 3629, section 4).
constexpr std::size_t utf8_length(std::string_view text) {
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  if (text.empty()) return 0;
  const unsigned lead = byte(0);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = 2 + std::size_t{lead >= 0xE0} + std::size_t{lead >= 0xF0};
  if (text.size() < length) return 0;
  for (std::size_t i = 1; i < length; ++i) {
    if ((byte(i) & 0xC0U) != 0x80) return 0;
  }
  const bool overlong = (lead == 0xE0 && byte(1) < 0xA0) || (lead == 0xF0 && byte(1) < 0x90);
  const bool excluded = (lead == 0xED && byte(1) > 0x9F) || (lead == 0xF4 && byte(1) > 0x8F);
  return overlong || excluded ? 0 : length;
}

inline bool is_ascii(std::string_view text) {
  std::uint64_t seen = 0;
  for (; text.size() >= sizeof seen; text.remove_prefix(sizeof seen)) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data(), sizeof word);
    seen |= word;
  }
  for (const char c : text) seen |= static_cast<unsigned char>(c);
  return (seen & 0x8080808080808080U) == 0;
}

inline bool is_utf8(std::string_view text) {
  if (is_ascii(text)) return true;
  while (const std::size_t length = utf8_length(text)) text.remove_prefix(length);
  return text.empty();
}

/// Valid UTF-8 in which each stray byte of `text` is read as Latin-1.
inline std::string to_utf8(std::string_view text) {
  std::string mended;
  mended.reserve(text.size());
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    if (length > 0) {
      mended.append(text.substr(0, length));
    } else {
      const auto byte = static_cast<unsigned char>(text.front());
      mended += static_cast<char>(0xC0U | (byte >> 6U));
      mended += static_cast<char>(0x80U | (byte & 0x3FU));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return mended;
}

/// Valid UTF-8 that a terminal shows rather than obeys: control characters become `\x1b`, and those
/// that turn the direction of text `\u202e`.
inline std::string printable(std::string_view text) {
  const std::string valid = to_utf8(text);
  std::string shown;
  for (std::string_view rest = valid; !rest.empty();) {
    const std::string_view character = rest.substr(0, utf8_length(rest));
    rest.remove_prefix(character.size());
    unsigned code = static_cast<unsigned char>(character[0]);
    if (character.size() > 1) code &= 0x7FU >> character.size();
    for (const char c : character.substr(1)) code = (code << 6U) | (c & 0x3FU);
    const bool is_control = code < 0x20 || (code >= 0x7F && code < 0xA0);
    if (!is_control && (code < 0x202A || code > 0x202E) && (code < 0x2066 || code > 0x2069)) {
      shown += character;
      continue;
    }
    shown += is_control ? "\\x" : "\\u";
    for (int shift = is_control ? 4 : 12; shift >= 0; shift -= 4)
      shown += "0123456789abcdef"[(code >> shift) & 0xFU];
  }
  return shown;
}

/// `text` for a message: in single quotes, with the middle of a long one left out.
inline std::string in_quotes(std::string_view text, std::size_t most = 120) {
  if (text.size() <= most) return '\'' + printable(text) + '\'';
  return '\'' + printable(text.substr(0, most / 2)) + "..." +
         printable(text.substr(text.size() - (most / 2))) + '\'';
}

inline std::int64_t count_newlines(std::string_view text) {
  constexpr std::size_t block = 240;  // of a fixed size, so that compilers use vectors
  std::int64_t count = 0;
  for (; text.size() >= block; text.remove_prefix(block)) {
    std::uint8_t in_block = 0;
    for (std::size_t i = 0; i < block; ++i) in_block += static_cast<std::uint8_t>(text[i] == '\n');
    count += in_block;
  }
  for (const char c : text) count += c == '\n' ? 1 : 0;
  return count;
}

}  // namespace perfhost
