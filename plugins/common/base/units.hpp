// Units as profilers print them.
#pragma once

#include <optional>
#include <string_view>
#include <utility>

namespace perfhost {

/// Nanoseconds in one `unit`; nothing if it is no unit of time.
constexpr std::optional<double> ns_in(std::string_view unit) {
  constexpr std::pair<std::string_view, double> units[]{
      {"ns", 1},        {"nsec", 1},   {"nsecond", 1},   {"us", 1e3},    {"\u00B5s", 1e3},
      {"\u03BCs", 1e3}, {"usec", 1e3}, {"usecond", 1e3}, {"ms", 1e6},    {"msec", 1e6},
      {"msecond", 1e6}, {"s", 1e9},    {"sec", 1e9},     {"second", 1e9}};
  for (const auto& [name, ns] : units) {
    if (name == unit) return ns;
  }
  return std::nullopt;
}

/// The same for bytes.
constexpr std::optional<double> bytes_in(std::string_view unit) {
  constexpr std::pair<std::string_view, double> units[]{
      {"B", 1},        {"byte", 1},    {"KB", 1e3},     {"Kbyte", 1e3},
      {"KiB", 0x1p10}, {"MB", 1e6},    {"Mbyte", 1e6},  {"MiB", 0x1p20},
      {"GB", 1e9},     {"Gbyte", 1e9}, {"GiB", 0x1p30}, {"Tbyte", 1e12}};
  for (const auto& [name, bytes] : units) {
    if (name == unit) return bytes;
  }
  return std::nullopt;
}

}  // namespace perfhost
