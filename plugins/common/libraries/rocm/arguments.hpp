// The named values of one call, whether they came from a table's row, a command or a profile line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace perfhost::rocm {

class Arguments {
 public:
  void add(std::string_view name, std::string_view value) { values_.emplace_back(name, value); }
  /// Adds the value unless the name has one.
  void add_default(std::string_view name, std::string_view value);

  bool has(std::string_view name) const { return !text(name).empty(); }
  /// Whether the name is there, even with no value.
  bool lists(std::string_view name) const { return !all(name).empty(); }
  /// The last value of that name; empty if there is none.
  std::string_view text(std::string_view name) const;
  std::vector<std::string_view> all(std::string_view name) const;

  /// These give nothing if the name has no value, and throw Malformed if it has another kind.
  std::optional<std::int64_t> size(std::string_view name) const;
  std::optional<double> number(std::string_view name) const;

 private:
  std::vector<std::pair<std::string, std::string>> values_;
};

/// A whole number that is not negative. Throws Malformed, naming `name`, for anything else.
std::int64_t to_size(std::string_view name, std::string_view value);

/// Without white space and quotes around it.
std::string_view unquoted(std::string_view text);

}  // namespace perfhost::rocm
