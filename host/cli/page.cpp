#include "cli/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/text.hpp>

#include "output/outputs.hpp"

namespace perfhost::host {
namespace {

constexpr std::size_t page_width = 80;

/// Appends words to a line that is `indent` long, and indents the further lines alike.
std::string wrapped(std::string line, std::string_view prose, std::size_t indent) {
  std::string text;
  bool is_first = true;
  for (const std::string_view word : words(prose)) {
    if (!is_first && line.size() + 1 + word.size() > page_width) {
      text += line + '\n';
      line.assign(indent, ' ');
    } else if (!is_first) {
      line += ' ';
    }
    line += printable(word);
    is_first = false;
  }
  return text + line.erase(line.find_last_not_of(' ') + 1) + '\n';
}

std::string markdown_row(const Names& cells, bool names_first) {
  std::string row = "|";
  for (const std::string& cell : cells) {
    const bool is_name = names_first && &cell == &cells.front();
    std::string text;
    bool is_code = is_name;
    for (const char c : cell) {
      is_code = is_code != (c == '`');
      if (c == '|' || (!is_code && (c == '*' || c == '<'))) text += '\\';
      text += c == '\n' ? ' ' : c;
    }
    row += is_name ? " `" + text + "` |" : ' ' + text + " |";
  }
  return row + '\n';
}

}  // namespace

void Page::start_block() {
  if (!text_.empty()) text_ += '\n';
}

void Page::heading(std::string_view text, int level) {
  start_block();
  if (is_markdown_) text_.append(level, '#') += ' ';
  text_.append(printable(text)) += '\n';
}

void Page::paragraph(std::string_view text) {
  if (trim(text).empty()) return;
  start_block();
  bool is_code = false;
  std::string prose;  // lines that are wrapped as one
  const auto end_prose = [&] {
    if (!prose.empty()) text_ += wrapped("", prose, prose.starts_with("- ") ? 2 : 0);
    prose.clear();
  };
  for (const std::string_view line : split(trim(text), '\n')) {
    const bool is_fence = line.starts_with("```");
    is_code = is_code != is_fence;
    const bool is_laid_out = is_markdown_ || is_code || is_fence || line.empty() ||
                             line.starts_with('|') ||
                             (line.starts_with(' ') && !prose.starts_with("- "));
    if (is_laid_out || line.starts_with("- ")) end_prose();
    (is_laid_out ? text_ : prose).append(printable(line)) += is_laid_out ? '\n' : ' ';
  }
  end_prose();
}

void Page::table(const Names& heads, const std::vector<Names>& rows) {
  if (rows.empty()) return;
  start_block();
  if (is_markdown_) {
    text_ += markdown_row(heads, false) + markdown_row(Names(heads.size(), "---"), false);
    for (const Names& row : rows) text_ += markdown_row(row, true);
    return;
  }
  constexpr std::size_t widest_name = 30;
  std::vector<std::size_t> widths(rows.front().size() - 1);
  for (const Names& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i) {
      if (row[i].size() <= widest_name) widths[i] = std::max(widths[i], row[i].size());
    }
  }
  std::size_t indent = 2;
  for (const std::size_t width : widths) indent += width + 2;
  text_ += heads.front() + ":\n";
  for (const Names& row : rows) {
    std::string line = "  ";
    for (std::size_t i = 0; i < widths.size(); ++i)
      line += fmt::format("{:{}}  ", printable(row[i]), widths[i]);
    if (line.size() > indent)
      text_ += wrapped(std::exchange(line, std::string(indent, ' ')), "", 0);
    text_ += wrapped(line, row.back(), indent);
  }
}

void Page::print() const {
  OutputFile out("-", true);
  out.write(text_);
  out.close();
}

}  // namespace perfhost::host
