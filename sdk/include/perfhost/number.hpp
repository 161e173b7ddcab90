// Numbers from and to text, in any locale.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <perfhost/text.hpp>
#include <string>
#include <string_view>

#ifndef __cpp_lib_to_chars
#include <clocale>
#include <cstdlib>
#endif

namespace perfhost {

/// The integer that is all of `text`, if it is one and fits.
inline std::optional<std::int64_t> to_int(std::string_view text) {
  std::int64_t value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return value;
}

namespace detail {

[[gnu::noinline]] inline std::optional<double> to_double_slowly(std::string_view text) {
#ifdef __cpp_lib_to_chars
  double value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc{} || stop != end) return std::nullopt;
#else  // libc++ before 20 has no from_chars for double.
  static const locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  if (text.empty() || is_space(text.front())) return std::nullopt;
  const std::string terminated(text);
  char* stop = nullptr;
  const double value = strtod_l(terminated.c_str(), &stop, c_locale);
  if (stop != terminated.c_str() + terminated.size()) return std::nullopt;
#endif
  return value;
}

}  // namespace detail

/// The number that is all of `text`, correctly rounded. `inf` and `nan` are numbers here.
inline std::optional<double> to_double(std::string_view text) {
  // Up to 15 digits and their power of ten are exact doubles, so one division rounds correctly
  // (Clinger, "How to read floating point numbers accurately", 1990).
  static constexpr std::array<double, 16> powers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  if (text.size() > 15) return detail::to_double_slowly(text);
  std::int64_t digits = 0;
  const auto add_digit = [&](char c) {
    if (!is_digit(c)) return false;
    digits = (digits * 10) + (c - '0');
    return true;
  };
  std::string_view rest = text;
  const std::size_t whole = consume_while(rest, add_digit).size();
  const std::size_t fraction = consume(rest, ".") ? consume_while(rest, add_digit).size() : 0;
  if (whole == 0 || !rest.empty()) return detail::to_double_slowly(text);
  return static_cast<double>(digits) / powers[fraction];
}

inline void append_number(std::string& out, std::int64_t value) {
  std::array<char, 20> digits;  // NOLINT(*-member-init): filled by to_chars
  out.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
}

/// The shortest text that reads back as `value`. Only tiny and vast numbers get an exponent, so a
/// count of work never does.
inline void append_number(std::string& out, double value) {
  const double size = std::fabs(value);
  if (size < 1e15 && value == static_cast<double>(static_cast<std::int64_t>(value))) {
    append_number(out, static_cast<std::int64_t>(value));
    return;
  }
  std::array<char, 48> digits;  // NOLINT(*-member-init): filled by to_chars
  const auto format =
      size >= 1e-7 && size < 1e40 ? std::chars_format::fixed : std::chars_format::scientific;
  out.append(digits.data(),
             std::to_chars(digits.data(), digits.data() + digits.size(), value, format).ptr);
}

}  // namespace perfhost
