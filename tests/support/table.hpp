// CSV and TSV, for reading results and expected values.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::test {

/// Asking for a column or row that is not there throws, which fails the test.
class Table {
 public:
  /// RFC 4180 with a header. With a tab as the delimiter, quotes are plain text.
  explicit Table(std::string_view text, char delimiter = ',');

  const std::vector<std::string>& header() const { return header_; }
  bool has(std::string_view column) const;
  std::size_t size() const { return rows_.size(); }

  /// Empty for null.
  const std::string& text(std::size_t row, std::string_view column) const;
  /// Throws for null.
  double number(std::size_t row, std::string_view column) const;
  std::vector<std::string> column(std::string_view name) const;

  Table where(std::string_view column, std::string_view value) const;
  /// Of the cells that are not null, each times that of `weight` if one is named.
  double sum(std::string_view column, std::string_view weight = {}) const;

 private:
  Table() = default;
  std::size_t index_of(std::string_view column) const;

  std::vector<std::string> header_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace perfhost::test
