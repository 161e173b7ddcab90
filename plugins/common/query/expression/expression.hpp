// A typed expression over the columns of a record. docs/expressions.md describes the language.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <perfhost/binder.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/query/expression/source.hpp"

namespace perfhost::expression {

/// Of brackets, calls and leading operators. A chain such as `a + b + c` may have any length.
inline constexpr std::size_t deepest_nesting = 100;

class UnknownColumn : public OptionError {
 public:
  UnknownColumn(std::string option, const std::string& message, std::string column)
      : OptionError(std::move(option), message), column_(std::move(column)) {}
  const std::string& column() const { return column_; }

 private:
  std::string column_;
};

/// A column with a row per kernel or per record.
struct StoredColumn {
  Column column;
  Table table;
};

struct Program;

/// Immutable and cheap to copy. A fault in its text is an OptionError with a caret under the place.
class Expression {
 public:
  /// `part` of `source` is the expression.
  Expression(const Source& source, std::string_view part, const Schema& schema);
  /// These also declare that the stage reads its columns.
  Expression(const Source& source, std::string_view part, const Binder& binder);
  Expression(std::string_view text, const Binder& binder, const char* option)
      : Expression({text, option}, text, binder) {}
  /// One whose type is bool.
  static Expression condition(std::string_view text, const Binder& binder, const char* option);

  /// None for an expression that can only be null.
  std::optional<Type> type() const;
  const std::vector<std::size_t>& reads() const;
  /// The column, if the expression is nothing more than its name.
  std::optional<std::size_t> plain_column() const;

  /// Gives a row per record. Column i of `batch` is `reads()[i]`. Any thread.
  Column evaluate(const Batch& batch) const;
  /// As evaluate(), but what depends on kernel columns alone keeps a row per kernel.
  StoredColumn evaluate_stored(const Batch& batch) const;

 private:
  std::shared_ptr<const Program> program_;
};

/// A null condition is false.
inline bool holds(const Column& condition, std::size_t row) {
  return !condition.is_null(row) && condition.boolean(row);
}

}  // namespace perfhost::expression
