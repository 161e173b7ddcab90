// Cuts the rows of tables into cells: CSV files, and what a program printed without quoting and a
// person may since have pasted, or saved from a spreadsheet with another separator or decimal
// commas.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::cells {

struct Separator {
  char mark = ' ';      ///< a space stands for any run of white space
  bool spaced = false;  ///< a space follows the mark, so a comma between digits is a decimal one
  bool keeps_parentheses = false;  ///< no cell ends within them, as in the complex `(1,0)`
  /// The text is a CSV file: a line's end ends a cell unless it is in quotes, and the mark, even a
  /// space, stands for itself alone.
  bool spans_lines = false;
};

/// A cell as it is written, without the padding before it.
struct RawCell {
  std::string_view text;
  std::size_t quoted_length = 0;  ///< of the part in quotes that it starts with, quotes included
  bool is_unclosed = false;       ///< a CSV file ends within its quotes
};

/// With spaces for the no-break spaces that copying from a web page leaves.
std::string with_plain_spaces(std::string_view line);

/// The first of `marks` in a header line, or else white space.
Separator separator_of(std::string_view header, std::string_view marks);

/// Takes a cell off `text`, and leaves what ends it.
RawCell take_cell(std::string_view& text, Separator separator);

/// Trimmed views into `line`, with their quotes. Empty cells at the end are left out.
std::vector<std::string_view> split(std::string_view line, Separator separator);

/// The text that neighbouring cells of one line cover, separators included. One cell is unquoted.
std::string text_of(std::span<const std::string_view> cells);

/// The number in a cell, which may have quotes and a decimal comma.
std::optional<double> number(std::string_view cell);

/// Percentages aside, which spreadsheets may keep as text, throws Malformed if the numbers of a row
/// hold both points and commas: `1,234` is then ambiguous.
void require_one_decimal_mark(std::span<const std::string_view> numbers);

/// A line that is no row, without the quotes and empty cells that a spreadsheet gives it.
std::string unpadded(std::string_view line);

/// Letters, digits and `%` only, in lower case: what is left of a heading in every form of a table.
std::string key(std::string_view heading);

}  // namespace perfhost::cells
