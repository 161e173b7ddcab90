#include <algorithm>
#include <perfhost/sink.hpp>

#include "common/present/table/builder.hpp"

namespace perfhost::table {
namespace {

/// Mentions, issue numbers and addresses become links even when escaped, but not within code.
bool may_link(std::string_view word) {
  return word.find_first_of("@#") != std::string_view::npos || contains(word, "://") ||
         contains(word, "www.");
}

std::string as_code(std::string_view word, bool is_in_table) {
  std::string fence = "`";
  while (contains(word, fence)) fence += '`';
  std::string code = fence + ' ';
  for (const char c : word) code.append(c == '|' && is_in_table ? "\\" : "") += c;
  return code + ' ' + fence;
}

std::string escaped(std::string_view text, bool is_in_table = false) {
  std::string all;
  for (const std::string_view word : words(text)) {
    if (!all.empty()) all += ' ';
    // In a cell, a backslash before a bar would undo the bar's escape, also within code.
    if (word.size() > 1 && may_link(word) && !contains(word, "\\|")) {
      all += as_code(word, is_in_table);
      continue;
    }
    for (const char c : word) {
      const bool opens_block =
          all.empty() && !is_in_table && (c == '-' || c == '+' || c == '=' || c == '>');
      all.append(opens_block || contains("\\`*_[]<|~&$#@", std::string_view(&c, 1)) ? "\\" : "") +=
          c;
    }
  }
  return all;
}

void print_line(const Sheet& sheet, Output& out, auto cell_of) {
  for (std::size_t i = 0; i < sheet.columns.size(); ++i) {
    if (sheet.columns[i].is_shown) out << "| " << cell_of(i) << ' ';
  }
  out << "|\n";
}

void print_block(const Sheet& sheet, const Block& block, Output& out) {
  if (!block.heading.empty()) out << "**" << escaped(block.heading) << "**\n\n";
  print_line(sheet, out, [&](std::size_t i) { return escaped(sheet.columns[i].heading, true); });
  print_line(sheet, out, [&](std::size_t i) { return sheet.columns[i].is_number ? "--:" : ":--"; });
  for (const SheetRow& row : block.rows) {
    std::string label = row.label.empty() ? "" : "**" + row.label + "** ";
    print_line(sheet, out, [&](std::size_t i) {
      return std::string(trim(std::exchange(label, "") + escaped(row.cells[i], true)));
    });
  }
  out << '\n';
  if (!block.remark.empty()) out << escaped(block.remark) << "\n\n";
}

void print_markdown(const Sheet& sheet, const std::vector<Message>& messages, Output& out) {
  for (const std::string& paragraph : sheet.lead) {
    const std::string_view emphasis = &paragraph == &sheet.lead.front() ? "**" : "";
    out << emphasis << escaped(paragraph) << emphasis << "\n\n";
  }
  if (!sheet.title.empty()) out << escaped(sheet.title) << "\n\n";
  if (sheet.blocks.empty() && !sheet.columns.empty()) print_block(sheet, {}, out);
  for (const Block& block : sheet.blocks) print_block(sheet, block, out);
  for (const std::string& line : sheet.footer) {
    if (!line.empty()) out << escaped(line) << "\n\n";
  }
  // Whoever reads a comment does not see standard error.
  for (const Message& message : messages) {
    if (message.is_warning) out << "- Warning: " << escaped(printable(message.text)) << '\n';
  }
}

class MarkdownSink {
 public:
  static constexpr About about{"markdown_sink", "Writes records as a table for a comment or a wiki",
                               R"(
The numbers and the options are those of `table_sink`, but there are no bars and every column is given in
full. The run's warnings follow the table. It is Markdown as GitHub renders it, and no text of a log is
taken for markup, a link or a mention.)"};

  using Options = SheetOptions;

  MarkdownSink(const Options& options, Binder& binder)
      : stage_(binder.stage()), out_(stage_.output(options.path)), builder_(options, binder) {}

  void consume(const Batch& batch) { builder_.consume(batch); }
  void finish() { print_markdown(builder_.finish(), stage_.messages(), out_); }

 private:
  Stage& stage_;
  Output& out_;
  SheetBuilder builder_;
};

}  // namespace
}  // namespace perfhost::table

PERFHOST_SINK(perfhost::table::MarkdownSink)
