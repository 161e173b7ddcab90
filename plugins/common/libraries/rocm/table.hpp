// Tables whose header may come again, and change, among other output. The benchmarks write commas;
// what a spreadsheet makes of that is read too.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/libraries/rocm/arguments.hpp"

namespace perfhost::rocm {

/// Trimmed cells, without the empty ones at the end. A separator within quotes or parentheses, as
/// in the complex `(1,0)`, does not end a cell. A space stands for any run of white space.
std::vector<std::string> split_cells(std::string_view line, char separator);

class TableHeader {
 public:
  /// Takes any line; what names() then holds tells whether it is a header.
  explicit TableHeader(std::string_view line);

  /// As written. Old benchmarks name the CPU's time `us` as well; that one becomes `CPU-us`.
  const std::vector<std::string>& names() const { return names_; }
  /// The names in lower case, under which Arguments has the cells.
  const std::vector<std::string>& keys() const { return keys_; }
  bool has(std::string_view key) const;
  /// Drops what is glued in front of the first name, if that is one of `first_keys`.
  void drop_prefix(std::initializer_list<std::string_view> first_keys);

  /// The cells of a line, with decimal commas as points; nothing if the line is other output.
  std::optional<std::vector<std::string>> cells(std::string_view line) const;
  /// Names the cells. Throws Malformed if there are too many, or if they end before `last_needed`.
  Arguments bind(const std::vector<std::string>& cells, std::string_view last_needed) const;

 private:
  char separator_;
  std::vector<std::string> names_;
  std::vector<std::string> keys_;
};

/// Whether `text` holds `lower_case_word` in any case.
bool mentions(std::string_view text, std::string_view lower_case_word);

}  // namespace perfhost::rocm
