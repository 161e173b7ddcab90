#include "row.hpp"

#include <algorithm>
#include <perfhost/text.hpp>

#include "common/formats/table/cells.hpp"

namespace perfhost::csv {

bool Row::read(std::string_view& text, bool complete) {
  if (text.empty()) return false;
  cells_.clear();
  joined_.clear();
  unclosed_ = false;
  std::string_view rest = text;
  consume(rest, "\xEF\xBB\xBF");  // a UTF-8 mark, where files were joined
  do {
    cells_.push_back(read_cell(rest));
  } while (consume(rest, {&delimiter_, 1}));
  raw_ = text.substr(0, text.size() - rest.size());

  consume_while(rest, [](char c) { return c == '\r'; });
  if (!consume(rest, "\n") && rest.empty() && !complete) return false;
  line_ = next_line_;
  next_line_ += 1 + std::ranges::count(trim(raw_), '\n');
  text = rest;
  return true;
}

Cell Row::read_cell(std::string_view& text) {
  const auto [raw, quoted_length, is_unclosed] =
      cells::take_cell(text, {.mark = delimiter_, .spans_lines = true});
  if (!raw.starts_with('"')) return {trim(raw)};
  unclosed_ = is_unclosed;
  std::string_view quoted = is_unclosed ? raw.substr(1) : raw.substr(1, quoted_length - 2);
  const std::string_view after =
      is_unclosed || trim(raw.substr(quoted_length)).empty() ? "" : raw.substr(quoted_length);
  if (after.empty() && !contains(quoted, "\"")) return {quoted, true};
  std::string& joined = joined_.emplace_back();
  while (!quoted.empty()) {
    joined += consume_while(quoted, [](char c) { return c != '"'; });
    if (consume(quoted, "\"\"") || consume(quoted, "\"")) joined += '"';
  }
  return {joined.append(after), true};
}

bool Row::is_blank() const {
  // csv_sink marks a record of nothing but nulls by quoting its first cell alone.
  const bool marked = cells_.front().quoted && (cells_.size() == 1 || !cells_[1].quoted);
  return !marked && has_width(0);
}

bool Row::has_width(std::size_t width) const {
  return cells_.size() >= width &&
         std::all_of(cells_.begin() + static_cast<std::ptrdiff_t>(width), cells_.end(),
                     [](const Cell& cell) { return cell.text.empty(); });
}

}  // namespace perfhost::csv
