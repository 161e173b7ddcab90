#include "common/query/relational/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <perfhost/text.hpp>

namespace perfhost::relational {
namespace {

/// Splits at the first `=` outside backquotes, if that stands alone between two parts.
std::optional<Assignment> as_assignment(std::string_view text) {
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '`') quoted = !quoted;
    if (quoted || text[at] != '=') continue;
    const std::string name = unquoted(text.substr(0, at));
    if (name.empty() || contains("<>!", text.substr(at - 1, 1))) break;
    const std::string_view value = trim(text.substr(at + 1));
    if (value.empty() || value.starts_with('=')) break;
    return Assignment{name, value};
  }
  return std::nullopt;
}

}  // namespace

std::string unquoted(std::string_view name) {
  name = trim(name);
  if (name.size() < 2 || !name.starts_with('`') || !name.ends_with('`')) return std::string(name);
  std::string plain;
  for (std::size_t at = 1; at + 1 < name.size(); ++at) {
    plain += name[at];
    if (name.substr(at).starts_with("``")) ++at;
  }
  return plain;
}

Assignment split_assignment(std::string_view text, const char* option, std::string_view example) {
  if (auto assignment = as_assignment(text)) return *assignment;
  throw OptionError(option, fmt::format("{} needs a name, '=' and a value, as in {}",
                                        in_quotes(text), in_quotes(example)));
}

std::optional<std::size_t> InputColumns::find(std::string_view name, const char* option) const {
  if (const auto column = find_column(schema_, name)) return column;
  name = trim(name);
  const bool optional = name.ends_with('?');
  if (optional) name.remove_suffix(1);
  const std::string plain = unquoted(name);
  const auto column = find_column(schema_, plain);
  if (!column && !optional) binder_.read(plain, option, input_);  // the host explains the lack
  return column;
}

std::optional<Renamed> InputColumns::find_renamed(std::string_view text, const char* option) const {
  const auto renaming = find_column(schema_, text) ? std::nullopt : as_assignment(text);
  const auto column = find(renaming ? renaming->value : text, option);
  if (!column) return std::nullopt;
  return Renamed{renaming ? renaming->name : schema_[*column].name, *column};
}

std::size_t InputColumns::read(std::size_t column) const {
  return binder_.read(schema_[column].name, nullptr, input_);
}

std::vector<KeyColumn> InputColumns::read_keys(const std::vector<std::string>& names,
                                               const char* option) const {
  std::vector<KeyColumn> keys;
  for (const std::string& name : names) {
    const auto column = find(name, option);
    if (!column || std::ranges::count(keys, *column, &KeyColumn::column) > 0) continue;
    keys.push_back({read(*column), schema_[*column].type});
  }
  return keys;
}

}  // namespace perfhost::relational
