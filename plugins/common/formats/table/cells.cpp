#include "common/formats/table/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <perfhost/error.hpp>
#include <perfhost/number.hpp>
#include <perfhost/text.hpp>

#include "common/base/numbers.hpp"

namespace perfhost::cells {
namespace {

bool is_quoted(std::string_view cell) {
  return cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
}

/// The length of the quoted text that starts `text`, or 0.
std::size_t quoted_length(std::string_view text) {
  if (!text.starts_with('"')) return 0;
  std::size_t quote = text.find('"', 1);
  while (quote != std::string_view::npos && text.substr(quote).starts_with("\"\"")) {
    quote = text.find('"', quote + 2);
  }
  return quote == std::string_view::npos ? 0 : quote + 1;
}

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

bool separates(std::string_view text, std::size_t at, Separator separator) {
  const char c = text[at];
  if (separator.spans_lines) return c == separator.mark || is_line_end(c);
  if (separator.mark == ' ') return is_space(c);
  if (c != separator.mark) return false;
  const bool between_digits =
      at > 0 && at + 1 < text.size() && is_digit(text[at - 1]) && is_digit(text[at + 1]);
  return !(separator.mark == ',' && separator.spaced && between_digits);
}

bool is_padding(char c, Separator separator) {
  if (separator.spans_lines) return c == ' ' && c != separator.mark;
  return is_space(c) && (c != separator.mark || c == ' ');
}

}  // namespace

std::string with_plain_spaces(std::string_view line) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  std::string plain;
  for (std::size_t at = 0; (at = line.find(no_break_space)) != std::string_view::npos;) {
    plain.append(line.substr(0, at)) += ' ';
    line.remove_prefix(at + no_break_space.size());
  }
  return plain.append(line);
}

Separator separator_of(std::string_view header, std::string_view marks) {
  const std::size_t at = header.find_first_of(marks);
  if (at == std::string_view::npos) return {};
  return {header[at], header.substr(at + 1).starts_with(' ')};
}

[[gnu::flatten]] RawCell take_cell(std::string_view& text, Separator separator) {
  consume_while(text, [&](char c) { return is_padding(c, separator); });
  RawCell cell{.quoted_length = quoted_length(text)};
  cell.is_unclosed = separator.spans_lines && text.starts_with('"') && cell.quoted_length == 0;
  std::size_t end = cell.is_unclosed ? text.size() : cell.quoted_length;
  for (bool is_enclosed = false;
       end < text.size() && (is_enclosed || !separates(text, end, separator)); ++end) {
    if (separator.keeps_parentheses)
      is_enclosed = text[end] == '(' || (is_enclosed && text[end] != ')');
  }
  cell.text = text.substr(0, end);
  text.remove_prefix(end);
  return cell;
}

std::vector<std::string_view> split(std::string_view line, Separator separator) {
  std::vector<std::string_view> found;
  found.reserve(16);
  while (!line.empty()) {
    found.push_back(trim(take_cell(line, separator).text));
    line.remove_prefix(std::min<std::size_t>(line.size(), 1));
  }
  while (!found.empty() && (found.back().empty() || found.back() == "\"\"")) found.pop_back();
  return found;
}

std::string text_of(std::span<const std::string_view> cells) {
  if (cells.empty()) return {};
  const std::string_view covered(cells.front().data(), cells.back().data() + cells.back().size());
  if (!is_quoted(covered)) return std::string(covered);
  // A doubled quote stands for one. Single ones enclose cells: the whole, or the pieces that a
  // spreadsheet cut it into.
  std::string text;
  for (std::size_t i = 1; i + 1 < covered.size(); ++i) {
    const bool doubled = covered.substr(i).starts_with("\"\"");
    if (doubled) ++i;
    if (doubled || covered[i] != '"') text += covered[i];
  }
  return std::string(trim(text));
}

std::optional<double> number(std::string_view cell) {
  if (is_quoted(cell)) cell = trim(cell.substr(1, cell.size() - 2));
  return read_printed_real(cell);
}

void require_one_decimal_mark(std::span<const std::string_view> numbers) {
  const auto has = [&](std::string_view mark) {
    return std::ranges::any_of(numbers, [&](std::string_view cell) {
      return contains(cell, mark) && !contains(cell, "%");
    });
  };
  if (has(",") && has(".")) {
    throw Malformed("mixed decimal marks",
                    fmt::format("{} has both; save it without thousands separators",
                                in_quotes(text_of(numbers))));
  }
}

std::string unpadded(std::string_view line) {
  constexpr std::string_view padding = " \t,;|\"";
  line.remove_prefix(std::min(line.find_first_not_of(padding), line.size()));
  std::string text(line.substr(0, line.find_last_not_of(padding) + 1));
  std::erase(text, '"');
  return text;
}

std::string key(std::string_view heading) {
  std::string kept = to_lower(heading);
  std::erase_if(kept, [](char c) { return !is_letter(c) && !is_digit(c) && c != '%'; });
  return kept;
}

}  // namespace perfhost::cells
