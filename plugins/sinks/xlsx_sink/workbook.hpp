// A workbook that is written row by row, in constant memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <perfhost/schema.hpp>
#include <perfhost/value.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming): libxlsxwriter's
struct lxw_format;
struct lxw_workbook;
struct lxw_worksheet;
// NOLINTEND(readability-identifier-naming)

namespace perfhost::xlsx {

class Workbook {
 public:
  /// Throws Error, as do all the others.
  explicit Workbook(const std::string& file);
  Workbook(const Workbook&) = delete;
  Workbook& operator=(const Workbook&) = delete;
  ~Workbook();

  /// Gives its number, from 0. The name is made one that a spreadsheet accepts.
  std::size_t add_sheet(std::string_view name, const Schema& columns);
  void add_row(std::size_t sheet, std::span<const Value> cells);
  void close();

  /// Texts that were longer than a cell can be.
  std::int64_t cut_texts() const { return cut_texts_; }

 private:
  struct Sheet {
    lxw_worksheet* cells;
    std::string name;
    std::vector<lxw_format*> formats;
    std::vector<std::size_t> widths;
    std::uint32_t rows = 0;
  };

  void write(Sheet& sheet, std::size_t column, const Value& value, lxw_format* format);

  lxw_workbook* book_;
  lxw_format* heading_;
  lxw_format* milliseconds_;
  lxw_format* percentage_;
  std::vector<Sheet> sheets_;
  std::int64_t cut_texts_ = 0;
};

}  // namespace perfhost::xlsx
