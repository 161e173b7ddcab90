#include "common/rocm/arguments.hpp"

#include <fmt/core.h>

#include <perfhost/error.hpp>
#include <perfhost/number.hpp>

namespace perfhost::rocm {

void Arguments::add_default(std::string_view name, std::string_view value) {
  if (!has(name)) add(name, value);
}

std::string_view Arguments::text(std::string_view name) const {
  for (std::size_t i = values_.size(); i-- > 0;) {
    if (values_[i].first == name) return values_[i].second;
  }
  return {};
}

std::vector<std::string_view> Arguments::all(std::string_view name) const {
  std::vector<std::string_view> found;
  for (const auto& [known, value] : values_) {
    if (known == name) found.emplace_back(value);
  }
  return found;
}

std::optional<std::int64_t> Arguments::size(std::string_view name) const {
  if (!has(name)) return std::nullopt;
  return to_size(name, text(name));
}

std::optional<double> Arguments::number(std::string_view name) const {
  if (!has(name)) return std::nullopt;
  if (const auto value = to_double(text(name))) return value;
  throw Malformed("bad number",
                  fmt::format("{} is {}, but must be a number with no unit or thousands separator",
                              name, in_quotes(text(name))));
}

std::int64_t to_size(std::string_view name, std::string_view value) {
  // A table that went through pandas may have 512.0 for 512.
  const auto size = to_int(value.ends_with(".0") ? value.substr(0, value.size() - 2) : value);
  if (size && *size >= 0) return *size;
  throw Malformed("bad number", fmt::format("{} is {}, but must be a whole number, 0 or more", name,
                                            in_quotes(value)));
}

std::string_view unquoted(std::string_view text) {
  text = trim(text);
  const bool quoted = text.size() >= 2 && text.front() == text.back() &&
                      (text.front() == '"' || text.front() == '\'');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

}  // namespace perfhost::rocm
