#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <limits>

#include "common/base/text.hpp"
#include "common/present/readable.hpp"
#include "display.hpp"
#include "layout.hpp"

namespace perfhost::table {
namespace {

constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

void for_each_row(Sheet& sheet, const std::function<void(SheetRow&)>& visit) {
  for (Block& block : sheet.blocks) std::ranges::for_each(block.rows, visit);
}

/// Tries ever harsher means, and stops at the first that is enough.
class Fitter {
 public:
  Fitter(Sheet& sheet, std::size_t width) : sheet_(sheet), width_(width) {}

  void fit() {
    measure();
    if (fits(unlimited, 10)) return;
    abbreviate_shapes();
    if (fits(unlimited, 10) || fits(32, 6)) return;
    for (SheetColumn& column : sheet_.columns) column.is_shown &= !column.is_spare;
    if (fits(unlimited, 10) || fits(32, 6)) return;
    move_constants_to_caption();
    // Kernels that look alike once cut are worse than a missing column, while there are many.
    while (!fits(unlimited, 10) && !fits(32, 6) && !fits(columns_in_grid() > 6 ? 28 : 14, 0)) {
      if (!drop_a_column()) break;
    }
    if (grid_width(sheet_) > width_) fits(4, 0);
  }

 private:
  void measure() {
    natural_.clear();
    labelled_.clear();
    for (const SheetColumn& column : sheet_.columns) {
      natural_.push_back(display_width(column.heading));
    }
    for_each_row(sheet_, [&](const SheetRow& row) {
      for (std::size_t i = 0; i < natural_.size(); ++i) {
        natural_[i] = std::max(natural_[i], display_width(row.cells[i]));
      }
      if (row.role != SheetRow::Role::record) labelled_.push_back(&row);
    });
  }

  /// Cuts text columns as little as is needed, but not below `narrowest`. Those that the user
  /// asked for lose least.
  bool fits(std::size_t narrowest, std::size_t bar_width) {
    sheet_.bar_width = bar_width;
    for (std::size_t cap = std::max(narrowest, width_);; --cap) {
      for (std::size_t i = 0; i < natural_.size(); ++i) {
        SheetColumn& column = sheet_.columns[i];
        const std::size_t own_cap = column.is_kept ? 2 * cap - narrowest : cap;
        column.width = column.is_number ? natural_[i] : std::min(natural_[i], own_cap);
      }
      make_room_for_labels();
      if (grid_width(sheet_) <= width_) return true;
      if (cap == narrowest) return false;
    }
  }

  /// A label may run on over empty cells, up to the first figure of its row.
  void make_room_for_labels() {
    sheet_.label_width = 0;
    for (const SheetRow* row : labelled_) {
      std::size_t room = 0;
      for (std::size_t i = 0; i < natural_.size(); ++i) {
        if (!is_in_grid(sheet_.columns[i])) continue;
        if (!row->cells[i].empty()) break;
        room += sheet_.columns[i].width + column_gap;
      }
      const std::size_t needed = row->label.size() + column_gap;
      sheet_.label_width = std::max(sheet_.label_width, needed - std::min(needed, room));
    }
  }

  void abbreviate_shapes() {
    for (std::size_t i = 0; i < natural_.size(); ++i) {
      if (sheet_.columns[i].name != "shape") continue;
      for_each_row(sheet_,
                   [&](SheetRow& row) { row.cells[i] = present::brief_shape(row.cells[i]); });
    }
    measure();
  }

  /// Hidden rows may differ from those shown, so the caption speaks only of those.
  void move_constants_to_caption() {
    std::string common;
    for (std::size_t i = 0; i < natural_.size(); ++i) {
      SheetColumn& column = sheet_.columns[i];
      if (!is_in_grid(column) || !column.is_detail || columns_in_grid() == 1) continue;
      std::vector<std::string_view> cells;
      for_each_row(sheet_, [&](const SheetRow& row) {
        if (row.role == SheetRow::Role::record) cells.push_back(row.cells[i]);
      });
      if (cells.empty() || std::ranges::count(cells, cells[0]) != std::ssize(cells)) continue;
      column.is_shown = false;
      if (cells[0].empty()) continue;
      append_item(common, ", ", column.heading + ' ' + std::string(cells[0]));
    }
    if (!common.empty()) sheet_.caption = fmt::format("In every row shown: {}", common);
  }

  bool drop_a_column() {
    if (columns_in_grid() <= 1) return false;
    const auto worth = [](const SheetColumn& column) {
      return std::pair(column.is_kept, !column.is_detail);
    };
    SheetColumn* last = nullptr;
    for (SheetColumn& column : sheet_.columns) {
      if (is_in_grid(column) && (last == nullptr || worth(column) <= worth(*last))) last = &column;
    }
    last->is_shown = false;
    dropped_ = printable(last->name) + (dropped_.empty() ? "" : ", ") + dropped_;
    sheet_.footnote = fmt::format("No room for {}; CSV and JSON have every column.", dropped_);
    return true;
  }

  std::ptrdiff_t columns_in_grid() const {
    return std::ranges::count_if(sheet_.columns, is_in_grid);
  }

  Sheet& sheet_;
  std::size_t width_;
  std::vector<std::size_t> natural_;  // the width that each column would like
  std::vector<const SheetRow*> labelled_;
  std::string dropped_;
};

}  // namespace

std::size_t grid_width(const Sheet& sheet) {
  std::size_t total = sheet.label_width;
  for (const SheetColumn& column : sheet.columns) {
    if (!is_in_grid(column)) continue;
    total += column.width + column_gap;
    if (column.has_bar && sheet.bar_width > 0) total += 1 + sheet.bar_width;
  }
  return total - std::min(total, column_gap);
}

void fit(Sheet& sheet, std::size_t width) { Fitter(sheet, width).fit(); }

}  // namespace perfhost::table
