// The operators and functions of the language, each as a function of one row.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <perfhost/column.hpp>
#include <span>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace perfhost::expression {

/// An argument of a function, for all the rows that it runs on.
struct Argument {
  const Column* column;
  const std::int32_t*
      keys;  ///< if the column has a row per kernel and the function runs per record
  bool is_constant;

  std::size_t at(std::size_t row) const {
    if (is_constant) return 0;
    return keys != nullptr ? static_cast<std::size_t>(keys[row]) : row;
  }
};

/// The arguments in one row. The typed accessors need one that is not null.
struct Call {
  std::span<const Argument> arguments;
  const re2::RE2* pattern;
  std::size_t row = 0;
  std::string scratch;  ///< holds a text result until the next row

  std::size_t size() const { return arguments.size(); }
  const Column& column(std::size_t i) const { return *arguments[i].column; }
  bool is_null(std::size_t i) const { return column(i).is_null(arguments[i].at(row)); }
  bool is_integer(std::size_t i) const { return column(i).type() == Type::integer; }
  bool boolean(std::size_t i) const { return column(i).boolean(arguments[i].at(row)); }
  std::int64_t integer(std::size_t i) const { return column(i).integer(arguments[i].at(row)); }
  double real(std::size_t i) const { return column(i).real(arguments[i].at(row)); }
  std::string_view text(std::size_t i) const { return column(i).text(arguments[i].at(row)); }
  Value value(std::size_t i) const { return column(i).value(arguments[i].at(row)); }
};

/// What a function takes or gives.
enum class Kind : char {
  boolean = 'b',
  integer = 'i',
  real = 'f',
  text = 't',
  any = 'a',
  number = 'n',   ///< as a result: int if all such arguments are, else float
  alike = 's',    ///< all such arguments are of one type or all numbers; as a result, their type
  pattern = 'p',  ///< a regular expression in quotes
  rewrite = 'r',  ///< what replaces its matches, in quotes
};

struct Function {
  static constexpr std::size_t many = std::numeric_limits<std::size_t>::max();

  std::string_view name;
  std::string_view parameters;  ///< a Kind each; the last one repeats
  std::size_t least;
  std::size_t most;
  Kind result;
  Value (*apply)(Call&);
  bool sees_nulls = false;  ///< otherwise a null argument gives null, and `apply` is not called

  Kind parameter(std::size_t position, std::size_t count) const;
};

/// Operators are under their spelling: `+`, `and`, `in`; a leading minus is `negate`.
const Function& operator_named(std::string_view spelling);
/// Null if there is none.
const Function* function_named(std::string_view name);
/// For messages.
std::string function_names();

/// The functions of text_functions.cpp.
std::span<const Function> text_functions();

}  // namespace perfhost::expression
