#include <algorithm>
#include <map>
#include <set>

#include "common/present/readable.hpp"
#include "display.hpp"
#include "layout.hpp"

namespace perfhost::table {
namespace {

/// Keeps `tail` columns of the end.
std::string with_dots(std::string_view text, std::size_t width, std::size_t tail,
                      std::string_view dots) {
  if (display_width(text) <= width) return std::string(text);
  const std::size_t room = width - std::min(width, display_width(dots));
  tail = std::min(tail, room);
  return std::string(start_of(text, room - tail)).append(dots).append(end_of(text, tail));
}

/// One of some texts that would look alike: dots stand for their common start, and if need be their
/// common end.
std::string differing_part(std::string_view text, present::CommonEnds ends, std::size_t width,
                           std::string_view dots) {
  const std::string lead(ends.start > 0 ? dots : "");
  const std::size_t room = width - display_width(lead);
  const std::string_view rest = text.substr(ends.start);
  if (display_width(rest) <= room) return lead + std::string(end_of(text, room));
  const std::string_view middle = ends.between(text);
  if (display_width(middle) + display_width(dots) <= room)
    return lead + with_dots(rest, room, 0, dots);
  return lead + with_dots(middle, room, room / 2, dots);
}

void cut_column(std::vector<SheetRow>& rows, std::size_t index, const SheetColumn& column,
                std::string_view dots) {
  // A shape or an operation says most at its start. Names differ at both ends, so they lose their
  // middle.
  const std::size_t tail = column.name == "shape" || column.name == "op"
                               ? 0
                               : (column.width - std::min(column.width, display_width(dots))) / 2;
  std::map<std::string, std::set<std::string>> originals;
  for (const SheetRow& row : rows)
    originals[with_dots(row.cells[index], column.width, tail, dots)].insert(row.cells[index]);
  std::map<std::string, std::string> replacements;
  for (const auto& [plain, alike] : originals) {
    const auto ends =
        present::common_ends(std::vector<std::string_view>(alike.begin(), alike.end()));
    const bool has_room = column.width > 3 * display_width(dots);
    for (const std::string& text : alike)
      replacements[text] =
          alike.size() > 1 && has_room ? differing_part(text, ends, column.width, dots) : plain;
  }
  for (SheetRow& row : rows) row.cells[index] = replacements[row.cells[index]];
}

}  // namespace

void cut_cells(Sheet& sheet, std::string_view dots) {
  for (std::size_t i = 0; i < sheet.columns.size(); ++i) {
    SheetColumn& column = sheet.columns[i];
    if (!is_in_grid(column) || column.is_number) continue;
    column.heading = with_dots(column.heading, column.width, column.width / 2, dots);
    for (Block& block : sheet.blocks) cut_column(block.rows, i, column, dots);
  }
}

}  // namespace perfhost::table
