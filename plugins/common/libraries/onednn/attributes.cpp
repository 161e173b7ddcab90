#include "common/libraries/onednn/attributes.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <perfhost/number.hpp>
#include <perfhost/text.hpp>
#include <span>
#include <utility>

#include "common/libraries/onednn/memory.hpp"

namespace perfhost::onednn {
namespace {

std::string_view current_name(std::string_view name) {
  constexpr std::pair<std::string_view, std::string_view> renamed[]{
      {"scratchpad_mode", "scratchpad"}, {"post_ops", "post-ops"}, {"zero_points", "zero-points"},
      {"fpmath_mode", "fpmath"},         {"acc", "acc-mode"},
  };
  consume(name, "attr-");
  for (const auto& [old, current] : renamed) {
    if (name == old) return current;
  }
  return name;
}

/// A separator counts only before a letter, because `+` also occurs in exponents.
std::vector<std::string_view> members_of(std::string_view list, char separator) {
  std::vector<std::string_view> members;
  if (list.ends_with(separator)) list.remove_suffix(1);
  std::size_t start = 0;
  for (std::size_t at = 0; at + 1 < list.size(); ++at) {
    if (list[at] != separator || !is_letter(list[at + 1])) continue;
    members.push_back(list.substr(start, at - start));
    start = at + 1;
  }
  members.push_back(list.substr(start));
  return members;
}

/// Python's repr() of a float.
std::string real_text(std::string_view text) {
  const auto value = to_double(text);
  if (!value || !std::isfinite(*value)) return std::string(text);
  const double size = std::fabs(*value);
  const bool fixed = size == 0 || (size >= 1e-4 && size < 1e16);
  std::array<char, 48> digits{};
  const auto format = fixed ? std::chars_format::fixed : std::chars_format::scientific;
  std::string real(digits.data(),
                   std::to_chars(digits.data(), digits.data() + digits.size(), *value, format).ptr);
  return fixed && !contains(real, ".") ? real + ".0" : real;
}

/// What each argument is when it is left out. A point marks a real number.
std::span<const std::string_view> post_op_defaults(std::string_view kind) {
  static constexpr std::string_view sum[]{"1.0", "0", ""};
  static constexpr std::string_view eltwise[]{"0.0", "0.0", "1.0"};
  static constexpr std::string_view binary[]{"", "0", "any", ""};
  static constexpr std::string_view depthwise[]{"", "f32"};
  if (kind == "sum") return sum;
  if (kind == "dw") return depthwise;
  if (kind.starts_with("eltwise_")) return eltwise;
  if (kind.starts_with("binary_")) return binary;
  return {};
}

}  // namespace

std::vector<Attribute> parse_attributes(std::string_view attrs) {
  std::vector<Attribute> attributes;
  const auto ends_item = [](char c) { return c == ' ' || c == ';'; };
  while (consume_while(attrs, ends_item), !attrs.empty()) {
    const std::string_view name =
        current_name(consume_while(attrs, [&](char c) { return c != ':' && !ends_item(c); }));
    consume(attrs, ":");
    if (consume(attrs, "'")) {
      const auto [list, rest] = cut(attrs, '\'');
      attributes.push_back({name, members_of(list, name == "post-ops" ? ';' : '_')});
      attrs = rest;
    } else {
      const std::string_view list = consume_while(attrs, [&](char c) { return !ends_item(c); });
      attributes.push_back({name, members_of(list, '+')});
    }
  }
  return attributes;
}

const Attribute* find_attribute(const std::vector<Attribute>& attributes, std::string_view name) {
  for (const Attribute& attribute : attributes) {
    if (attribute.name == name) return &attribute;
  }
  return nullptr;
}

Quantization parse_quantization_values(std::string_view values) {
  const auto [mask, rest] = cut(values, ':');
  Quantization result{.mask = mask};
  for (const std::string_view token : split(rest, ':')) {
    if (token.empty()) continue;
    if (token == "host_scalar") {
      result.is_host_scalar = true;
    } else if (is_dtype(token)) {
      result.dtype = token;
    } else if (result.dtype.empty()) {
      result.value = token;
    } else if (is_digit(token.front())) {
      result.groups = token;
    } else {
      result.mode = token;
    }
  }
  return result;
}

Quantization parse_quantization(std::string_view member) {
  const auto [argument, values] = cut(member, ':');
  Quantization result = parse_quantization_values(values);
  result.argument = argument;
  return result;
}

std::string canonical_post_op(std::string_view post_op) {
  const auto tokens = split(post_op, ':');
  const auto defaults = post_op_defaults(tokens.front());
  if (tokens.front() == "prelu" && tokens.size() == 1) return "prelu:0";
  std::string text(tokens.front());
  std::size_t needed = text.size();
  for (std::size_t i = 1; i < tokens.size(); ++i) {
    const std::string_view unset = i <= defaults.size() ? defaults[i - 1] : "";
    const std::string value = contains(unset, ".") ? real_text(tokens[i]) : std::string(tokens[i]);
    text.append(":").append(value);
    if (value != unset && !(unset == "0.0" && value == "-0.0")) needed = text.size();
  }
  text.resize(needed);
  return text;
}

std::optional<std::string_view> aux_value(std::string_view aux, std::string_view key) {
  while (!aux.empty()) {
    const auto [item, rest] = cut(aux, ' ');
    const auto [name, value] = cut(item, ':');
    if (name == key) return value;
    aux = rest;
  }
  return std::nullopt;
}

}  // namespace perfhost::onednn
