// Cuts text into rows and cells, as RFC 4180 says and as spreadsheets tolerate.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::csv {

struct Cell {
  std::string_view text;  ///< without its quotes, or else without the spaces around it
  bool quoted = false;
};

/// One row at a time. Its cells are valid as long as the text, and until the next read().
class Row {
 public:
  explicit Row(char delimiter) : delimiter_(delimiter) {}

  /// Takes the next row off `text`. False if there is none, or if `text` is not yet `complete` and
  /// the row may go on.
  bool read(std::string_view& text, bool complete);

  const std::vector<Cell>& cells() const { return cells_; }
  std::string_view raw() const { return raw_; }
  /// The line that the row starts in, from 1, and the lines that it takes.
  std::int64_t line() const { return line_; }
  std::int64_t lines() const { return next_line_ - line_; }
  /// Whether the input ended within quotes.
  bool is_unclosed() const { return unclosed_; }
  bool is_blank() const;
  /// Whether it has `width` cells, but for empty ones after those.
  bool has_width(std::size_t width) const;

 private:
  Cell read_cell(std::string_view& text);

  char delimiter_;
  std::vector<Cell> cells_;
  std::deque<std::string> joined_;  // of cells that are not one piece of the text
  std::string_view raw_;
  std::int64_t line_ = 1;
  std::int64_t next_line_ = 1;
  bool unclosed_ = false;
};

}  // namespace perfhost::csv
