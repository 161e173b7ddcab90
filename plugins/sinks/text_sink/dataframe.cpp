#include "dataframe.hpp"

#include <algorithm>
#include <perfhost/text.hpp>

namespace perfhost::text {
namespace {

void trim_common_zeros(std::vector<std::string>& cells) {
  std::size_t zeros = 5;  // one decimal stays
  for (const std::string& cell : cells) {
    if (contains(cell, ".")) zeros = std::min(zeros, cell.size() - 1 - cell.find_last_not_of('0'));
  }
  for (std::string& cell : cells) {
    if (contains(cell, ".")) cell.resize(cell.size() - zeros);
  }
}

}  // namespace

std::string dataframe_text(std::vector<FrameColumn> columns) {
  // The names of the columns have a line above that of the index.
  std::vector<std::string> lines(columns.front().cells.size() + 2);
  for (FrameColumn& column : columns) {
    const bool is_index = &column == &columns.front();
    if (column.has_six_decimals) trim_common_zeros(column.cells);
    column.cells.insert(column.cells.begin(), 2, "");
    column.cells[is_index ? 1 : 0] = column.name;
    const std::size_t width = std::ranges::max(column.cells, {}, &std::string::size).size();
    for (std::size_t row = 0; row < lines.size(); ++row) {
      const std::string& cell = column.cells[row];
      const std::string padding(width - cell.size(), ' ');
      lines[row] += is_index ? cell + padding : padding + "  " + cell;
    }
  }
  std::string text;
  for (const std::string& line : lines) text.append(line) += '\n';
  return text;
}

}  // namespace perfhost::text
