// Finds the cells of a table's rows by their headings.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::cells {

class Headings {
 public:
  Headings() = default;
  explicit Headings(std::span<const std::string_view> cells);

  std::size_t size() const { return texts_.size(); }
  /// Without quotes.
  const std::string& text(std::size_t column) const { return texts_[column]; }

  /// The first column whose key(), less a unit in parentheses, is one of `keys`, which take turns.
  std::optional<std::size_t> find(std::initializer_list<std::string_view> keys) const;
  bool has(std::initializer_list<std::string_view> keys) const { return find(keys).has_value(); }
  /// `ns` for `Total Time (ns)`.
  std::string_view unit(std::size_t column) const;

 private:
  std::vector<std::string> texts_;
  std::vector<std::string> keys_;
};

/// Without quotes. Empty if there is no such column, or the row ends before it.
std::string cell_at(std::span<const std::string_view> row, std::optional<std::size_t> column);

/// A table whose columns a line of dashes marks: `-----  ---  -------`.
class Ruler {
 public:
  /// Nothing unless the line is two or more runs of dashes between spaces.
  static std::optional<Ruler> of(std::string_view line);

  /// Trimmed views into `line`; the last goes to its end. Columns are counted in characters.
  std::vector<std::string_view> slice(std::string_view line) const;
  /// Whether no word of the line lies across the border of two columns.
  bool fits(std::string_view line) const;

 private:
  std::vector<std::size_t> offsets_in(std::string_view line) const;

  std::vector<std::size_t> borders_;
};

}  // namespace perfhost::cells
