// Finds and removes what terminals and log drivers add to a line.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <perfhost/detail/host_lines.hpp>
#include <perfhost/text.hpp>
#include <string>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace perfhost::detail {

/// The first byte below a space, or `end`. One pass finds a line's end and proves the line clean.
/// `blocks` of 16 bytes are looked at together.
template <int blocks = 4>
const char* find_control(const char* at, const char* end) {
#ifdef __SSE2__
  constexpr std::ptrdiff_t block = sizeof(__m128i);
  for (; end - at >= blocks * block; at += blocks * block) {
    std::uint64_t found = 0;
#pragma GCC unroll 4
    for (int i = 0; i < blocks; ++i) {
      __m128i bytes;
      std::memcpy(&bytes, at + (i * block), block);
      const __m128i excess = _mm_subs_epu8(bytes, _mm_set1_epi8(0x1F));
      const int controls = _mm_movemask_epi8(_mm_cmpeq_epi8(excess, _mm_setzero_si128()));
      found |= std::uint64_t{static_cast<unsigned>(controls)} << (i * block);
    }
    if (found != 0) return at + std::countr_zero(found);
  }
#else
  for (std::uint64_t word = 0; end - at >= 8; at += 8) {
    std::memcpy(&word, at, sizeof word);
    if (((word - 0x2020202020202020U) & ~word & 0x8080808080808080U) != 0) break;
  }
#endif
  while (at != end && static_cast<unsigned char>(*at) >= 0x20) ++at;
  return at;
}

/// Skips the rest of an ECMA-48 escape sequence whose ESC has been consumed.
inline void skip_escape(std::string_view& text) {
  if (consume(text, "]") || consume(text, "_")) {  // a string, such as Buildkite's clock
    consume_while(text, [](char c) { return c != '\a' && c != '\x1b'; });
    return;
  }
  const char last_parameter = consume(text, "[") ? '?' : '/';
  consume_while(text, [&](char c) { return c >= ' ' && c <= last_parameter; });
  if (!text.empty()) text.remove_prefix(1);
}

/// Without escape sequences, and without control characters other than tab and carriage return.
inline std::string without_controls(std::string_view line) {
  std::string clean;
  while (!line.empty()) {
    const char* const control = find_control(line.data(), line.data() + line.size());
    clean.append(line.data(), control);
    line.remove_prefix(static_cast<std::size_t>(control - line.data()));
    if (line.empty()) break;
    line.remove_prefix(1);
    if (*control == '\x1b') skip_escape(line);
    if (*control == '\t' || *control == '\r') clean += *control;
  }
  return clean;
}

inline constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
/// Docker splits a line into parts of about 16 KiB.
inline constexpr std::size_t docker_part_bytes = 16000;
inline constexpr std::string_view docker_start = R"({"log":")";

/// The text in a line of Docker's json-file driver, which escapes only ASCII. It keeps its newline.
inline std::string docker_text(std::string_view line) {
  line.remove_prefix(docker_start.size());
  std::string text;
  while (true) {
    text += consume_while(line, [](char c) { return c != '"' && c != '\\'; });
    if (!consume(line, "\\") || line.empty()) return text;
    const char escaped = line.front();
    line.remove_prefix(1);
    if (escaped == 'u' && line.size() >= 4 && line.starts_with("00")) {
      const auto nibble = [](char c) { return (c & 0xF) + (is_digit(c) ? 0 : 9); };
      text += static_cast<char>((nibble(line[2]) * 16) + nibble(line[3]));
      line.remove_prefix(4);
    } else {
      const std::size_t control = std::string_view("tnrb").find(escaped);
      text += control != std::string_view::npos ? "\t\n\r\b"[control] : escaped;
    }
  }
}

/// Sets `cleaned` to what the program printed, and says whether that is only a part of its line.
inline bool clean_here(std::string_view line, std::string& cleaned) {
  consume(line, utf8_mark);  // where files were joined
  const bool is_wrapped = line.starts_with(docker_start);
  const std::string unwrapped = is_wrapped ? docker_text(line) : std::string();
  cleaned = without_controls(is_wrapped ? unwrapped : line);
  return unwrapped.size() >= docker_part_bytes && !unwrapped.ends_with('\n');
}

/// The same by the host's rules.
inline bool clean(std::string_view line, std::string& cleaned) {
  const perfhost_lines* const host = host_lines;
  if (host == nullptr) return clean_here(line, cleaned);
  perfhost_line found{};
  found.struct_size = sizeof found;
  check_memory(host->clean(bytes_of(line), &found));
  cleaned.assign(found.text.data, found.text.size);
  return found.is_partial != 0;
}

}  // namespace perfhost::detail
