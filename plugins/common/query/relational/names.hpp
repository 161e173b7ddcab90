// Columns as options name them: `time_ms`, `flops?` (only if present), `new = old`.
#pragma once

#include <cstddef>
#include <optional>
#include <perfhost/binder.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "common/query/relational/key_index.hpp"

namespace perfhost::relational {

/// A name without the space and the backquotes around it.
std::string unquoted(std::string_view name);

struct Assignment {
  std::string name;
  std::string_view value;  ///< a part of the text given
};

/// Splits `name = value`. Throws unless the text has that form; `example` shows one that does.
Assignment split_assignment(std::string_view text, const char* option, std::string_view example);

/// A column of an input under the name that it is to have.
struct Renamed {
  std::string name;
  std::size_t column;
};

/// The columns of one input of a stage. Valid as long as the Binder.
class InputColumns {
 public:
  explicit InputColumns(const Binder& binder, std::size_t input = 0)
      : binder_(binder), input_(input), schema_(binder.schema(input)) {}

  const Schema& schema() const { return schema_; }
  const Field& operator[](std::size_t column) const { return schema_[column]; }

  /// The column that `name` or `name?` means. If the first is missing, the bind fails at `option`.
  std::optional<std::size_t> find(std::string_view name, const char* option) const;
  /// As find(), and also takes `new = name`.
  std::optional<Renamed> find_renamed(std::string_view text, const char* option) const;

  /// Declares that the stage reads the column, and gives it back.
  std::size_t read(std::size_t column) const;
  /// Finds and reads the columns, each once.
  std::vector<KeyColumn> read_keys(const std::vector<std::string>& names, const char* option) const;

 private:
  const Binder& binder_;
  std::size_t input_;
  Schema schema_;
};

}  // namespace perfhost::relational
