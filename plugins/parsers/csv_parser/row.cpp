#include "row.hpp"

#include <algorithm>
#include <perfhost/text.hpp>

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
  const auto is_content = [this](char c) { return c != delimiter_ && c != '\n' && c != '\r'; };
  consume_while(text, [this](char c) { return c == ' ' && c != delimiter_; });
  if (!consume(text, "\"")) return {trim(consume_while(text, is_content))};
  const std::string_view quoted = read_quoted(text);
  const std::string_view after = consume_while(text, is_content);
  if (trim(after).empty()) return {quoted, true};
  return {joined_.emplace_back(quoted).append(after), true};
}

std::string_view Row::read_quoted(std::string_view& text) {
  std::string* joined = nullptr;
  while (true) {
    const std::string_view piece = consume_while(text, [](char c) { return c != '"'; });
    unclosed_ = !consume(text, "\"");
    if (!consume(text, "\"")) return joined != nullptr ? joined->append(piece) : piece;
    if (joined == nullptr) joined = &joined_.emplace_back();
    joined->append(piece) += '"';
  }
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
