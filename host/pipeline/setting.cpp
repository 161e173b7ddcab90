#include "pipeline/setting.hpp"

#include <cmath>
#include <perfhost/value.hpp>

#include "support/installation.hpp"

namespace perfhost::host {

std::string Item::path() const { return resolve(directory, text_of(value)); }

Names Setting::texts() const {
  Names all;
  for (const Item& item : items) all.push_back(text_of(item.value));
  return all;
}

std::string Setting::shown() const {
  Names all;
  for (const Item& item : items) {
    const std::string text = text_of(item.value);
    all.push_back(type_of(item.value) == ScalarType::text ? in_quotes(text) : text);
  }
  return is_list ? '[' + join(all) + ']' : all.front();
}

std::string text_of(const Scalar& value) {
  return std::visit([](const auto& held) { return to_string(Value(held)); }, value);
}

ScalarType type_of(const Scalar& value) { return static_cast<ScalarType>(value.index()); }

std::string_view phrase_for(ScalarType type) {
  switch (type) {
    case ScalarType::boolean: return "true or false";
    case ScalarType::integer: return "a whole number";
    case ScalarType::real: return "a number";
    case ScalarType::text: return "text";
  }
  return {};
}

std::optional<Scalar> parse_word(std::string_view word, ScalarType type) {
  if (type == ScalarType::text) return std::string(word);
  if (type == ScalarType::integer) return to_int(word);
  if (type == ScalarType::real) {
    const auto number = to_double(word);
    return number && std::isfinite(*number) ? number : std::nullopt;
  }
  const std::string lower = to_lower(word);
  if (is_among(lower, {"true", "t", "yes", "y", "on", "1"})) return true;
  if (is_among(lower, {"false", "f", "no", "n", "off", "0"})) return false;
  return std::nullopt;
}

std::optional<Scalar> convert(const Item& item, ScalarType type) {
  const ScalarType has = type_of(item.value);
  const bool widens = has == ScalarType::integer && type == ScalarType::real;
  if (has != type && !widens && !item.is_given) return std::nullopt;
  return parse_word(text_of(item.value), type);
}

Names split_list(std::string_view word) {
  Names parts(1);
  int depth = 0;
  char quote = 0;
  for (const char c : word) {
    if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (c == '\'' || c == '"' || c == '`') {
      quote = c;
    } else if (c == '(' || c == '[' || c == ')' || c == ']') {
      depth += c == '(' || c == '[' ? 1 : -1;
    } else if (c == ',' && depth <= 0) {
      parts.emplace_back();
      continue;
    }
    parts.back() += c;
  }
  for (std::string& part : parts) part = std::string(trim(part));
  std::erase(parts, "");
  return parts;
}

}  // namespace perfhost::host
