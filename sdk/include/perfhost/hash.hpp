// A quick hash of text, for tables in memory. It is neither stable nor safe against an attacker.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace perfhost {

/// Folds the two halves of a 128-bit product, so that every input bit reaches every output bit.
inline std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  __extension__ using Wide = unsigned __int128;
  const Wide product = Wide{a ^ 0x9E3779B97F4A7C15U} * (b ^ 0xD1B54A32D192ED03U);
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
}

inline std::uint64_t hash(std::string_view text, std::uint64_t seed = 0) {
  const auto word = [&](std::size_t at) {
    std::uint64_t value = 0;
    std::memcpy(&value, text.data() + at, sizeof value);
    return value;
  };
  const std::size_t size = text.size();
  std::uint64_t even = seed + size;
  std::uint64_t odd = 0;
  if (size < 32) {
    std::size_t at = 0;
    for (; at + 8 <= size; at += 8) even = mix(even, word(at));
    for (; at < size; ++at) odd = (odd << 8U) | static_cast<unsigned char>(text[at]);
    return mix(even, odd);
  }
  // The multiplications do not wait for each other; the running sums keep their order significant.
  const auto block = [&](std::size_t at) {
    even = (even * 5) + mix(word(at) + at, word(at + 8));
    odd = (odd * 9) + mix(word(at + 16) + at, word(at + 24));
  };
  for (std::size_t at = 0; at + 32 < size; at += 32) block(at);
  block(size - 32);
  return mix(even, odd);
}

}  // namespace perfhost
