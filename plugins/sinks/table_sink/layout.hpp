// A sheet on a terminal: fit() makes it narrow enough, and print() writes it.
#pragma once

#include <cstddef>
#include <perfhost/stage.hpp>
#include <string_view>

#include "common/present/table/sheet.hpp"

namespace perfhost::table {

inline constexpr std::size_t column_gap = 2;

inline bool is_in_grid(const SheetColumn& column) { return column.is_shown && !column.is_prose; }

/// Of a whole line, with the widths as they are.
std::size_t grid_width(const Sheet& sheet);

/// Sets the widths so that no line is wider than `width`.
void fit(Sheet& sheet, std::size_t width);

/// Cuts each text to the width of its column. Texts that differ keep the part in which they do.
void cut_cells(Sheet& sheet, std::string_view dots);

struct Style {
  std::size_t width = 80;
  bool unicode = false;
  bool colour = false;
};

void print(const Sheet& sheet, const Style& style, Output& out);

}  // namespace perfhost::table
