#include "common/formats/table/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <perfhost/error.hpp>
#include <perfhost/value.hpp>

namespace perfhost::csv {
namespace {

/// Text that already starts with apostrophes is guarded once more, so that the guard can be undone.
bool needs_guard(std::string_view text) {
  consume_while(text, [](char c) { return c == '\'' || c == ' '; });
  if (text.empty() || !contains("=+-@\t\r", text.substr(0, 1))) return false;
  const bool is_negative_number = text.size() > 1 && is_digit(text[1]) && to_double(text);
  return !is_negative_number;
}

/// Text such as `1.10`, which would come back as `1.1` if it were taken for a number.
bool would_be_respelled(std::string_view text) {
  const auto number = to_double(text);
  return number && to_string(Value(*number)) != text;
}

}  // namespace

char delimiter_from(const std::string& option) {
  if (option == "tab" || option == "\\t") return '\t';
  if (option.size() != 1 || is_digit(option[0]) || is_letter(option[0]) ||
      contains("\"'\r\n.+-", option)) {
    throw OptionError(
        "delimiter",
        fmt::format(
            "{} cannot separate cells; give one character such as ',', ';' or '|', or the word tab",
            in_quotes(option)));
  }
  return option[0];
}

void append_text(std::string& out, std::string_view text, char delimiter) {
  // A spreadsheet may split at semicolons or tabs whatever the delimiter is.
  const auto is_special = [=](char c) {
    return c == delimiter || c == '"' || c == '\n' || c == '\r' || c == ';' || c == '\t';
  };
  const bool quoted = std::ranges::any_of(text, is_special) || trim(text).size() != text.size() ||
                      would_be_respelled(text);
  if (quoted) out += '"';
  if (needs_guard(text)) out += '\'';
  for (std::size_t quote = 0; quoted && (quote = text.find('"')) != std::string_view::npos;) {
    out.append(text.substr(0, quote + 1)) += '"';
    text.remove_prefix(quote + 1);
  }
  out += text;
  if (quoted) out += '"';
}

std::string_view unguarded(std::string_view cell) {
  return cell.starts_with('\'') && needs_guard(cell) ? cell.substr(1) : cell;
}

}  // namespace perfhost::csv
