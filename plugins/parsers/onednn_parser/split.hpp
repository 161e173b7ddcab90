// The work done for every line: cutting `MARKER,[v1,][timestamp,]DESCRIPTOR[,time]` apart.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <perfhost/event_parser.hpp>
#include <string_view>

#include "common/base/numbers.hpp"

namespace perfhost::onednn {

enum class Marker : std::uint8_t { onednn, dnnl, mkldnn, onednn_graph, dnnl_graph, zendnn };

/// In the order of Marker, and last what starts ZenDNN's records.
inline constexpr std::array<std::string_view, 7> marker_texts{
    "onednn_verbose,",     "dnnl_verbose,",   "mkldnn_verbose,",  "onednn_graph_verbose,",
    "dnnl_graph_verbose,", "zendnn_verbose,", "zendnn_primitive_"};

/// What a line says outside its descriptor.
struct Dialect {
  Marker marker = Marker::onednn;
  bool has_version_field = false;
  bool has_time = true;  ///< if not, the descriptor is all the rest of the line

  int pack() const {
    return (static_cast<int>(marker) * 4) + (has_version_field ? 2 : 0) + (has_time ? 1 : 0);
  }
  static Dialect unpack(int bits) {
    return {static_cast<Marker>(bits / 4), (bits & 2) != 0, (bits & 1) != 0};
  }
  bool is_graph() const { return marker == Marker::onednn_graph || marker == Marker::dnnl_graph; }
};

struct Digits {
  std::size_t count;
  std::int64_t value;
};

/// The digits that end at `end`, eight at most; it reads the eight bytes before `end`. It has no
/// branch, since the lengths of times cannot be predicted.
inline Digits digits_before(const char* end) {
  constexpr std::uint64_t each = 0x0101010101010101U;
  std::uint64_t word = 0;
  std::memcpy(&word, end - sizeof word, sizeof word);
  if constexpr (std::endian::native == std::endian::big) word = __builtin_bswap64(word);
  word ^= each * '0';
  const std::uint64_t others = (((word & (each * 0x7F)) + (each * 0x76)) | word) & (each * 0x80);
  const auto bits = static_cast<unsigned>(std::countl_zero(others));
  word &= ~((~std::uint64_t{0} >> (bits / 2)) >> (bits / 2));
  // Adds neighbours: digits to pairs, pairs to fours, fours to the number.
  word = ((word * 10) + (word >> 8U)) & 0x00FF00FF00FF00FFU;
  word = ((word * 100) + (word >> 16U)) & 0x0000FFFF0000FFFFU;
  word = ((word * 10000) + (word >> 32U)) & 0xFFFFFFFFU;
  return {bits / 8, static_cast<std::int64_t>(word)};
}

/// A number that was taken off one end of a line. It holds no optional, since g++ copies those
/// through memory with loads that must wait for the stores.
struct NumberAndRest {
  double number;
  std::string_view rest;
};

inline constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

/// Any timestamp: with a decimal comma, or on Windows' clock. One that was printed with an
/// exponent has lost its milliseconds and gives no number.
[[gnu::noinline]] inline NumberAndRest take_odd_timestamp(std::string_view line) {
  auto [whole, rest] = cut(line, ',');
  if (!to_double(whole)) return {no_number, line};
  if (!to_int(whole) || rest.empty() || !is_digit(rest.front())) {
    return {contains(whole, "e") ? no_number : *to_double(whole), rest};
  }
  const auto [fraction, tail] = cut(rest, ',');
  if (!to_int(fraction)) return {no_number, tail};
  return {read_printed_real({whole.begin(), fraction.end()}).value_or(no_number), tail};
}

/// `line` follows a marker, so the eight bytes before it can be read.
inline NumberAndRest take_timestamp(std::string_view line) {
  // Milliseconds since 1970 have 13 digits, and six decimals follow.
  if (line.size() > 20 && line[13] == '.' && line[20] == ',') [[likely]] {
    const Digits high = digits_before(line.data() + 5);
    const Digits low = digits_before(line.data() + 13);
    const Digits fraction = digits_before(line.data() + 20);
    if (high.count == 5 && low.count == 8 && fraction.count == 6) [[likely]] {
      // Correctly rounded: the quotient's error is far below its distance from any tie of the sum.
      const auto whole = static_cast<double>((high.value * 100'000'000) + low.value);
      return {whole + (static_cast<double>(fraction.value) / 1e6), line.substr(21)};
    }
  }
  return take_odd_timestamp(line);
}

[[gnu::noinline]] inline NumberAndRest take_odd_time(std::string_view line) {
  const auto [descriptor, text] = cut_last(line, ',');
  const auto time = to_double(text);
  return {time.value_or(no_number), time ? descriptor : line};
}

/// Takes the last field if it is a number.
inline NumberAndRest take_time(std::string_view line) {
  static constexpr std::array<double, 9> powers{1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8};
  if (line.size() > 17) [[likely]] {
    const char* const end = line.data() + line.size();
    const Digits fraction = digits_before(end);
    const char* const point = end - fraction.count - 1;
    const Digits whole = digits_before(point);
    const char* const comma = point - whole.count - 1;
    if (*point == '.' && *comma == ',' && whole.count > 0 && whole.count < 8) [[likely]] {
      // Up to 15 digits are exact, so only the division rounds.
      const double scale = powers[fraction.count];
      const double digits =
          (static_cast<double>(whole.value) * scale) + static_cast<double>(fraction.value);
      return {digits / scale, {line.data(), comma}};
    }
  }
  return take_odd_time(line);
}

/// `line` starts with one of the markers. Nothing for ZenDNN's records.
[[gnu::flatten]] inline std::optional<Entry<>> split_line(std::string_view line) {
  std::optional<Entry<>> entry;
  Dialect dialect;
  if (!consume(line, marker_texts[0])) {
    std::size_t index = 1;
    while (index + 1 < marker_texts.size() && !consume(line, marker_texts[index])) ++index;
    if (index + 1 == marker_texts.size()) return entry;
    dialect.marker = static_cast<Marker>(index);
  }
  if (line.size() > 3 && line[0] == 'v' && is_digit(line[1]) && line[2] == ',') {
    dialect.has_version_field = true;
    line.remove_prefix(3);
  }
  entry.emplace();
  if (!line.empty() && is_digit(line.front())) {
    const NumberAndRest start = take_timestamp(line);
    if (!std::isnan(start.number)) entry->call.start_ms = start.number;
    line = start.rest;
  }
  const NumberAndRest time = take_time(line);
  dialect.has_time = time.rest.size() < line.size();
  if (dialect.has_time) entry->call.time_ms = time.number;
  entry->descriptor = time.rest;
  entry->dialect = dialect.pack();
  return entry;
}

}  // namespace perfhost::onednn
