#include "display.hpp"

#include <algorithm>
#include <perfhost/text.hpp>
#include <utility>

namespace perfhost::table {
namespace {

/// Takes a character off `text` and gives its width. wcwidth() would depend on the locale, so these
/// are the main blocks that Unicode's Annex 11 calls wide.
std::size_t take_character(std::string_view& text) {
  static constexpr std::pair<char32_t, char32_t> wide[]{
      {0x1100, 0x115F}, {0x2E80, 0xA4CF}, {0xAC00, 0xD7A3},   {0xF900, 0xFAFF},  {0xFE30, 0xFE6F},
      {0xFF00, 0xFF60}, {0xFFE0, 0xFFE6}, {0x1F300, 0x1FAFF}, {0x20000, 0x3FFFD}};
  const std::size_t length = std::max<std::size_t>(utf8_length(text), 1);
  char32_t code = static_cast<unsigned char>(text[0]) & (0x7FU >> length);
  for (const char c : text.substr(1, length - 1)) {
    code = (code << 6U) | (static_cast<unsigned char>(c) & 0x3FU);
  }
  text.remove_prefix(length);
  if (length == 1) return 1;
  if (code >= 0x300 && code <= 0x36F) return 0;  // combining accents
  const auto holds = [&](const auto& block) { return code >= block.first && code <= block.second; };
  return std::ranges::any_of(wide, holds) ? 2 : 1;
}

}  // namespace

std::size_t display_width(std::string_view text) {
  if (is_ascii(text)) return text.size();
  std::size_t width = 0;
  while (!text.empty()) width += take_character(text);
  return width;
}

std::string_view start_of(std::string_view text, std::size_t width) {
  std::size_t size = 0;
  std::size_t used = 0;
  for (std::string_view rest = text; !rest.empty() && (used += take_character(rest)) <= width;) {
    size = text.size() - rest.size();
  }
  return text.substr(0, size);
}

std::string_view end_of(std::string_view text, std::size_t width) {
  for (std::size_t left = display_width(text); left > width;) left -= take_character(text);
  return text;
}

std::vector<std::string> wrap(std::string_view text, std::size_t width) {
  width = std::max<std::size_t>(width, 2);
  std::vector<std::string> lines;
  for (std::string_view word : words(text)) {
    if (!lines.empty() && display_width(lines.back()) + 1 + display_width(word) <= width) {
      (lines.back() += ' ') += word;
      continue;
    }
    while (!word.empty()) word.remove_prefix(lines.emplace_back(start_of(word, width)).size());
  }
  return lines;
}

}  // namespace perfhost::table
