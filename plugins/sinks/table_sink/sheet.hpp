// A table whose cells have become text: fit() makes it narrow enough, and print() writes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <perfhost/stage.hpp>
#include <string>
#include <vector>

namespace perfhost::table {

struct SheetColumn {
  std::string name;
  std::string heading;
  bool is_number = false;
  bool is_prose = false;  ///< printed under its row
  bool has_bar = false;
  bool is_detail = false;  ///< neither names a kernel nor measures it, so it is the first to go
  bool is_shown = true;
  std::size_t width = 0;
};

struct SheetRow {
  enum class Role : std::uint8_t { record, rest, total };

  Role role = Role::record;
  std::string label;               ///< of rest and total; it takes the place of the first cells
  std::vector<std::string> cells;  ///< empty for null
  std::vector<double> sizes;       ///< of each cell, for its bar
};

struct Block {
  std::string heading;
  std::vector<SheetRow> rows;
};

struct Sheet {
  std::string title;
  std::vector<std::string> lead;  ///< paragraphs, of which the first is the answer
  std::vector<SheetColumn> columns;
  std::vector<Block> blocks;
  std::string caption;  ///< what all rows have in common
  std::string footnote;
  std::size_t label_width = 0;  ///< extra room at the left, where labels need it
  std::size_t bar_width = 0;
};

inline constexpr std::size_t column_gap = 2;

inline bool is_in_grid(const SheetColumn& column) { return column.is_shown && !column.is_prose; }

/// Of a whole line, with the widths as they are.
std::size_t grid_width(const Sheet& sheet);

/// Hides the columns that are null in every row.
void hide_empty(Sheet& sheet);

/// Sets the widths so that no line is wider than `width`.
void fit(Sheet& sheet, std::size_t width);

struct Style {
  std::size_t width = 80;
  bool unicode = false;
  bool colour = false;
};

void print(const Sheet& sheet, const Style& style, Output& out);

/// As GitHub renders it, with no text of a log taken for markup. It needs no fit().
void print_markdown(const Sheet& sheet, const std::vector<Message>& messages, Output& out);

}  // namespace perfhost::table
