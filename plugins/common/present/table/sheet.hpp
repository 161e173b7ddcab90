// A table whose cells have become text.
#pragma once

#include <cstddef>
#include <cstdint>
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
  bool is_kept = false;    ///< the user asked for it
  bool is_spare = false;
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
  std::string remark = {};  ///< under the total
};

struct Sheet {
  std::string title;
  std::vector<std::string> lead;  ///< paragraphs, of which the first is the answer
  std::vector<SheetColumn> columns;
  std::vector<Block> blocks;
  std::string caption;  ///< what all rows have in common
  std::string footnote;
  std::vector<std::string> footer;
  std::size_t label_width = 0;  ///< extra room at the left, where labels need it
  std::size_t bar_width = 0;
};

}  // namespace perfhost::table
