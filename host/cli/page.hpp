// Reference text that is laid out for a terminal or as Markdown.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/wording.hpp"

namespace perfhost::host {

class Page {
 public:
  explicit Page(bool is_markdown = false) : is_markdown_(is_markdown) {}

  void heading(std::string_view text, int level = 1);
  /// Markdown, which a terminal gets as it is.
  void paragraph(std::string_view text);
  /// The first cell of a row is a name, and the last is prose. A terminal gets `heads[0]` as a
  /// title. Nothing is shown if there are no rows.
  void table(const Names& heads, const std::vector<Names>& rows);

  /// Throws a Failure if standard output cannot be written.
  void print() const;

 private:
  void start_block();

  bool is_markdown_;
  std::string text_;
};

}  // namespace perfhost::host
