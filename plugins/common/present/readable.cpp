#include "common/present/readable.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace perfhost::present {
namespace {

/// In the first of `units`, each a thousand times the one before, that keeps it under a thousand.
std::string scaled(double value, std::initializer_list<std::string_view> units) {
  const auto* unit = units.begin();
  for (; std::fabs(value) >= 999.5 && unit + 1 != units.end(); ++unit) value /= 1000;
  const bool is_count = unit == units.begin() && value == std::trunc(value);
  return (is_count ? fmt::format("{}", value) : three_digits(value)).append(*unit);
}

std::string aligned_duration(double ms) {
  if (ms == 0) return "0 ms";
  return scaled(ms * 1e6, {" ns", " us", " ms", " s "});
}

/// A moment, unlike a duration, needs all its digits.
bool is_duration(std::string_view name) { return name.ends_with("_ms") && name != "start_ms"; }

}  // namespace

std::string three_digits(double value) {
  const double size = std::fabs(value);
  if (size == 0) return "0";
  if (size < 1e-3 || size >= 1e12) return fmt::format("{:.2e}", value);
  if (size < 0.9995) return fmt::format("{:#.3g}", value);
  return fmt::format("{:.{}f}", value, int{size < 9.995} + int{size < 99.95});
}

std::string in_ms(double ms) { return fmt::format("{} ms", three_digits(ms)); }

std::string percentage(double value) {
  if (value > 0 && value < 0.05) return "<0.1%";
  return fmt::format("{:.{}f}%", value, std::fabs(value) < 999.95 ? 1 : 0);
}

std::string bytes(double count) { return scaled(count, {" B", " kB", " MB", " GB", " TB", " PB"}); }

std::string duration(double ms) { return std::string(trim(aligned_duration(ms))); }

std::string heading_of(const Field& field) {
  const std::string_view name = field.name;
  const bool cells_show_unit =
      is_number(field.type) && (is_duration(name) || name.ends_with("_pct"));
  return printable(cells_show_unit ? cut_last(name, '_').before : name);
}

std::string readable(const Field& field, const Value& value) {
  if (value.is_null()) return {};
  if (value.type() == Type::text) return printable(value.text());
  if (value.type() == Type::boolean || !std::isfinite(value.real())) return to_string(value);
  const std::string_view name = field.name;
  const std::string_view last_word = name.substr(name.rfind('_') + 1);
  const double number = value.real();
  if (is_duration(name)) return aligned_duration(number);
  if (name.ends_with("_pct")) return percentage(number);
  if (name == "start_ms") return fmt::format("{:.3f}", number);
  if (last_word == "bytes") return bytes(number);
  if (last_word == "flops" || last_word == "macs") {
    return scaled(number, {"", " k", " M", " G", " T", " P", " E"});
  }
  return number == std::trunc(number) && std::fabs(number) < 1e15 ? to_string(value)
                                                                  : three_digits(number);
}

std::string brief_shape(std::string_view shape) {
  const std::size_t height = shape.find("_ih");
  const std::size_t width = shape.find("_iw");
  if (width == std::string_view::npos || !contains(shape, "mb")) return std::string(shape);
  if (height < width) {
    std::string as_width(shape.substr(height, width - height));
    std::ranges::replace(as_width, 'h', 'w');
    if (as_width == shape.substr(width)) shape = shape.substr(0, width);
  }
  std::string brief;
  while (!shape.empty()) {
    const std::string_view key = consume_while(shape, [](char c) { return !is_digit(c); });
    const std::string_view number = consume_while(shape, is_digit);
    const bool is_default =
        key.size() == 2 && contains("dhw", key.substr(1)) &&
        ((key[0] == 's' && number == "1") || ((key[0] == 'd' || key[0] == 'p') && number == "0"));
    if (!is_default) brief.append(key).append(number);
  }
  return brief;
}

std::string layer_label(std::string_view op, std::string_view name, std::string_view shape) {
  const std::string_view word = !name.empty() ? name : op == "convolution" ? "conv" : op;
  return std::string(trim(fmt::format("{} {}", word, brief_shape(shape))));
}

CommonEnds common_ends(std::span<const std::string_view> texts) {
  const auto is_in_word = [](char c) { return is_letter(c) || is_digit(c) || !is_ascii({&c, 1}); };
  std::string_view start = texts.front();
  for (const std::string_view text : texts)
    start = {start.begin(), std::ranges::mismatch(start, text).in1};
  while (!start.empty() && is_in_word(start.back())) start.remove_suffix(1);
  std::string_view end = texts.front().substr(start.size());
  for (const std::string_view text : texts) {
    while (!text.substr(start.size()).ends_with(end)) end.remove_prefix(1);
  }
  while (!end.empty() && is_in_word(end.front())) end.remove_prefix(1);
  return {start.size(), end.size()};
}

std::string signed_duration(double ms) { return (ms < 0 ? "-" : "+") + duration(std::fabs(ms)); }

}  // namespace perfhost::present
