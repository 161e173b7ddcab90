#include "workbook.hpp"

#include <fmt/core.h>
#include <xlsxwriter.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <perfhost/error.hpp>
#include <perfhost/text.hpp>
#include <utility>

namespace perfhost::xlsx {
namespace {

// Excel's own limits.
constexpr std::uint32_t max_rows = 1'048'576;
constexpr std::size_t max_cell_bytes = 32767;
constexpr std::size_t max_name_bytes = 31;
constexpr std::int64_t max_exact_integer = 999'999'999'999'999;

constexpr std::size_t max_width = 60;

void check(lxw_error error) {
  if (error != LXW_NO_ERROR)
    throw Error(fmt::format("cannot write the workbook: {}", lxw_strerror(error)));
}

/// At most `size` bytes, in whole characters.
std::string_view start_of(std::string_view text, std::size_t size) {
  if (text.size() <= size) return text;
  while ((static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80U) --size;
  return text.substr(0, size);
}

/// In a workbook `_x0041_` stands for `A` (ECMA-376, 22.9.2.19). XML cannot hold the others.
std::string escaped(std::string_view text) {
  std::string all;
  while (!text.empty()) {
    if (text.size() >= 7 && text.starts_with("_x") && text[6] == '_') all += "_x005F";
    if (consume(text, {"\0", 1})) {
      all += "_x0000_";
    } else if (consume(text, "\xEF\xBF\xBE") || consume(text, "\xEF\xBF\xBF")) {
      all += "\xEF\xBF\xBD";
    } else {
      all += text.front();
      text.remove_prefix(1);
    }
  }
  return all;
}

lxw_error write_text(lxw_worksheet* sheet, lxw_row_t row, lxw_col_t column, std::string text,
                     lxw_format* format) {
  if (!text.starts_with("<r>"))
    return worksheet_write_string(sheet, row, column, text.c_str(), format);
  // The library takes such a text for its own markup, unless it comes in two runs.
  std::string first = "<";
  lxw_rich_string_tuple start{nullptr, first.data()};
  lxw_rich_string_tuple rest{nullptr, &text[1]};
  std::array<lxw_rich_string_tuple*, 3> runs{&start, &rest, nullptr};
  return worksheet_write_rich_string(sheet, row, column, runs.data(), format);
}

lxw_workbook* open(const std::string& file) {
  // With a text in each cell and no shared table of them, memory stays constant.
  static const std::string folder = std::filesystem::temp_directory_path();
  lxw_workbook_options options{};
  options.constant_memory = LXW_TRUE;
  options.tmpdir = const_cast<char*>(folder.c_str());  // NOLINT(*-const-cast): it is copied
  lxw_workbook* const book = workbook_new_opt(file.c_str(), &options);
  if (book == nullptr) throw std::bad_alloc();
  return book;
}

}  // namespace

Workbook::Workbook(const std::string& file)
    : book_(open(file)),
      heading_(workbook_add_format(book_)),
      milliseconds_(workbook_add_format(book_)),
      percentage_(workbook_add_format(book_)) {
  format_set_bold(heading_);
  format_set_bottom(heading_, LXW_BORDER_THIN);
  format_set_num_format(milliseconds_, "#,##0.000###");
  format_set_num_format(percentage_, "0.0");
  // The time of writing would make each run's file differ.
  lxw_doc_properties properties{};
  properties.created = 1;
  workbook_set_properties(book_, &properties);
}

Workbook::~Workbook() {
  if (book_ != nullptr) lxw_workbook_free(book_);
}

std::size_t Workbook::add_sheet(std::string_view name, const Schema& columns) {
  std::string stem(start_of(printable(name), max_name_bytes - 4));
  std::ranges::replace_if(stem, [](char c) { return contains("[]:*?/\\'", {&c, 1}); }, '_');
  std::string unused = stem;
  for (int number = 2;
       workbook_validate_sheet_name(book_, unused.c_str()) != LXW_NO_ERROR && number < 1000;
       ++number)
    unused = fmt::format("{} {}", stem, number);
  Sheet& sheet = sheets_.emplace_back(Sheet{workbook_add_worksheet(book_, unused.c_str()), unused});
  if (sheet.cells == nullptr) throw Error("cannot make a sheet; check that TMPDIR can be written");
  worksheet_freeze_panes(sheet.cells, 1, 0);
  sheet.widths.resize(columns.size());
  for (const Field& field : columns) {
    lxw_format* format = nullptr;
    if (field.type == Type::real && field.name.ends_with("_ms")) format = milliseconds_;
    if (field.type == Type::real && field.name.ends_with("_pct")) format = percentage_;
    write(sheet, sheet.formats.size(), Value(std::string_view(field.name)), heading_);
    sheet.formats.push_back(format);
  }
  ++sheet.rows;
  return sheets_.size() - 1;
}

void Workbook::add_row(std::size_t sheet, std::span<const Value> cells) {
  Sheet& own = sheets_[sheet];
  if (own.rows == max_rows) {
    throw Error(
        fmt::format("the sheet {} would have over 1,048,575 rows, which is a workbook's limit; "
                    "filter or group the records, or write CSV",
                    in_quotes(own.name)));
  }
  for (std::size_t column = 0; column < cells.size(); ++column)
    write(own, column, cells[column], own.formats[column]);
  ++own.rows;
}

void Workbook::write(Sheet& sheet, std::size_t column, const Value& value, lxw_format* format) {
  constexpr std::size_t number_width = 10;
  if (value.is_null()) return;
  const auto at = static_cast<lxw_col_t>(column);
  const bool fits = value.type() == Type::real
                        ? std::isfinite(value.real())
                        : value.type() == Type::integer && value.integer() >= -max_exact_integer &&
                              value.integer() <= max_exact_integer;
  std::size_t width = number_width;
  if (value.type() == Type::boolean) {
    check(worksheet_write_boolean(sheet.cells, sheet.rows, at, value.boolean() ? 1 : 0, format));
  } else if (fits) {
    check(worksheet_write_number(sheet.cells, sheet.rows, at, value.real(), format));
  } else {
    const std::string text = escaped(to_string(value));
    cut_texts_ += text.size() > max_cell_bytes ? 1 : 0;
    check(write_text(sheet.cells, sheet.rows, at, std::string(start_of(text, max_cell_bytes)),
                     format));
    width = std::min(text.size(), max_width);
  }
  sheet.widths[column] = std::max(sheet.widths[column], width);
}

void Workbook::close() {
  constexpr double room_for_filter = 3;
  for (const Sheet& sheet : sheets_) {
    const auto last = static_cast<lxw_col_t>(sheet.widths.size() - 1);
    for (lxw_col_t column = 0; column <= last; ++column)
      check(worksheet_set_column(sheet.cells, column, column,
                                 static_cast<double>(sheet.widths[column]) + room_for_filter,
                                 nullptr));
    check(worksheet_autofilter(sheet.cells, 0, 0, sheet.rows - 1, last));
  }
  check(workbook_close(std::exchange(book_, nullptr)));
}

}  // namespace perfhost::xlsx
