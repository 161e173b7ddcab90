#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "display.hpp"
#include "layout.hpp"

namespace perfhost::table {
namespace {

// Parameters of ECMA-48's "select graphic rendition".
constexpr std::string_view plain;
constexpr std::string_view bold = "1";
constexpr std::string_view faint = "2";
constexpr std::string_view cyan = "36";

class Printer {
 public:
  Printer(const Sheet& sheet, const Style& style, Output& out)
      : sheet_(sheet), style_(style), out_(out) {}

  void print() {
    for (const std::string& text : sheet_.lead) paragraph(text, has_printed_ ? plain : bold);
    if (has_printed_ && !sheet_.title.empty()) out_ << '\n';
    paragraph(sheet_.title, bold);
    paragraph(sheet_.caption, faint);
    paragraph(sheet_.footnote, faint);
    if (sheet_.blocks.empty() && !sheet_.columns.empty()) line(headings(), bold);
    for (const Block& block : sheet_.blocks) print(block);
    for (const std::string& text : sheet_.footer) {
      const bool is_laid_out = text.empty() || text.starts_with(' ');
      is_laid_out ? line(text, plain) : paragraph(text, plain);
    }
  }

 private:
  void print(const Block& block) {
    if (has_printed_) out_ << '\n';
    paragraph(block.heading, bold);
    line(headings(), bold);
    rule();
    longest_bars_.assign(sheet_.columns.size(), 0);
    for (const SheetRow& row : block.rows) {
      for (std::size_t i = 0; i < row.sizes.size(); ++i) {
        longest_bars_[i] = std::max(longest_bars_[i], row.sizes[i]);
      }
    }
    for (const SheetRow& row : block.rows) {
      if (row.role == SheetRow::Role::total) rule();
      line(grid_line(row), row.role == SheetRow::Role::total ? bold : plain);
      if (print_prose(row) && &row != &block.rows.back()) out_ << '\n';
    }
    paragraph(block.remark, faint);
  }

  std::string headings() const {
    SheetRow row;
    for (const SheetColumn& column : sheet_.columns) row.cells.push_back(column.heading);
    return grid_line(row);
  }

  std::string grid_line(const SheetRow& row) const {
    std::string text = row.label;
    std::size_t used = row.label.size();
    std::size_t start = 0;  // of the column
    std::size_t spare = sheet_.label_width;
    const auto put = [&](std::size_t at, const std::string& cell, std::string_view look) {
      if (cell.empty()) return;
      text.append(at - std::min(at, used), ' ') += styled(cell, look);
      used = std::max(at, used) + display_width(cell);
    };
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      const SheetColumn& column = sheet_.columns[i];
      if (!is_in_grid(column)) continue;
      const std::size_t end = start + column.width + std::exchange(spare, 0);
      const std::string& cell = row.cells[i];
      put(column.is_number ? end - display_width(cell) : start, cell, plain);
      start = end + column_gap;
      if (!column.has_bar || sheet_.bar_width == 0) continue;
      if (i < row.sizes.size()) put(end + 1, bar(row.sizes[i] / longest_bars_[i]), cyan);
      start += 1 + sheet_.bar_width;
    }
    return text;
  }

  std::string bar(double fraction) const {
    static constexpr std::array eighths{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    if (!(fraction > 0)) return {};
    const double length = fraction * static_cast<double>(sheet_.bar_width);
    if (!style_.unicode) return repeated("#", std::lround(length));
    const auto parts = static_cast<std::size_t>(std::lround(length * 8));
    return repeated("█", parts / 8) + eighths[parts % 8];
  }

  bool print_prose(const SheetRow& row) {
    bool any = false;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      if (!sheet_.columns[i].is_prose || row.cells[i].empty()) continue;
      any = true;
      std::string_view indent = "  ";
      for (const auto& text :
           wrap(fmt::format("{}: {}", sheet_.columns[i].heading, row.cells[i]), style_.width - 4)) {
        out_ << std::exchange(indent, "    ") << text << '\n';
      }
    }
    return any;
  }

  void rule() { line(repeated(style_.unicode ? "─" : "-", grid_width(sheet_)), faint); }

  void paragraph(const std::string& text, std::string_view look) {
    for (const std::string& part : wrap(text, style_.width)) line(part, look);
  }

  void line(const std::string& text, std::string_view look) {
    out_ << styled(text.substr(0, text.find_last_not_of(' ') + 1), look) << '\n';
    has_printed_ = true;
  }

  std::string styled(const std::string& text, std::string_view look) const {
    if (!style_.colour || look.empty()) return text;
    return "\x1b[" + std::string(look) + 'm' + text + "\x1b[0m";
  }

  static std::string repeated(std::string_view text, std::size_t times) {
    std::string all;
    while (times-- > 0) all += text;
    return all;
  }

  const Sheet& sheet_;
  const Style& style_;
  Output& out_;
  std::vector<double> longest_bars_;
  bool has_printed_ = false;
};

}  // namespace

void print(const Sheet& sheet, const Style& style, Output& out) {
  Printer(sheet, style, out).print();
}

}  // namespace perfhost::table
