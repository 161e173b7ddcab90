// The text of an expression: its tokens, and errors that point into it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::expression {

struct Token {
  enum class Kind : std::uint8_t { word, quoted_name, number, text, symbol, end };
  Kind kind;
  std::string_view text;  ///< as written, with its quotes
};

/// `name(argument, ...)`, as parts of a Source.
struct Invocation {
  std::string_view name;
  std::vector<std::string_view> arguments;
};

/// The value of an option. Every `part` is a view into `text`.
struct Source {
  std::string_view text;
  const char* option;

  /// `message`, the text, and a caret under `part`, on a line each.
  std::string explain(std::string_view part, const std::string& message) const;
  /// Throws an OptionError with that explanation.
  [[noreturn]] void fail(std::string_view part, const std::string& message) const;

  /// The last token is of the kind `end`.
  std::vector<Token> tokens(std::string_view part) const;
  /// The words that may name columns, without their quotes.
  std::vector<std::string> names() const;
  /// For a stage with functions of its own. Fails unless `part` is a single call.
  Invocation invocation(std::string_view part) const;
};

}  // namespace perfhost::expression
