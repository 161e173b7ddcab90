#include "common/libraries/rocm/arguments.hpp"

#include <fmt/core.h>

#include <cmath>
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
  if (const auto size = to_int(value); size >= 0) return *size;
  // A spreadsheet may write 512.0 or 4e+06. In 1.000 the point may separate thousands.
  const bool is_respelt =
      value.ends_with(".0") || value.find_first_of("eE") != std::string_view::npos;
  const double number = to_double(value).value_or(-1);
  if (is_respelt && number >= 0 && number < 1e15 && number == std::floor(number)) {
    return static_cast<std::int64_t>(number);
  }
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
