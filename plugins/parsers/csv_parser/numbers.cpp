#include "numbers.hpp"

#include <array>
#include <cmath>
#include <perfhost/number.hpp>
#include <string>
#include <utility>

#include "common/base/text.hpp"

namespace perfhost::csv {

std::optional<bool> read_boolean(std::string_view text) {
  if (text == "true" || text == "True" || text == "TRUE") return true;
  if (text == "false" || text == "False" || text == "FALSE") return false;
  return std::nullopt;
}

bool is_placeholder(std::string_view text) {
  static constexpr std::array<std::string_view, 9> placeholders{
      "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None", "-", "--"};
  return is_among(text, placeholders);
}

double TimeUnit::to_ms(double time) const {
  // 0.001 is not exact, so small units divide.
  const double power = std::pow(10.0, std::abs(exponent));
  return exponent < 0 ? time / power : time * power;
}

std::optional<TimeUnit> time_unit(std::string_view word) {
  static constexpr std::pair<std::string_view, int> units[]{
      {"s", 3},        {"sec", 3},          {"seconds", 3},       {"ms", 0},
      {"msec", 0},     {"milliseconds", 0}, {"us", -3},           {"\u00B5s", -3},
      {"\u03BCs", -3}, {"usec", -3},        {"microseconds", -3}, {"ns", -6},
      {"nsec", -6},    {"\xB5s", -3},       {"nanoseconds", -6}};
  for (const auto& [name, exponent] : units) {
    if (word == name) return TimeUnit{exponent};
  }
  return std::nullopt;
}

std::optional<TimeUnit> take_time_unit(std::string_view& text) {
  if (text.empty() || is_digit(text.back())) return std::nullopt;
  const std::size_t end = text.find_last_of("0123456789") + 1;
  const auto unit = time_unit(trim(text.substr(end)));
  if (unit) text = text.substr(0, end);
  return unit;
}

}  // namespace perfhost::csv
