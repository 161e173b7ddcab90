// From text to a checked program.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <perfhost/schema.hpp>
#include <string_view>
#include <variant>
#include <vector>

#include "common/query/expression/functions.hpp"
#include "common/query/expression/source.hpp"

namespace perfhost::expression {

struct Constant {
  Column value;  ///< one row
};

struct Load {
  std::size_t read;  ///< index into Program::reads
};

/// Replaces the last `count` results by a function of them.
struct Apply {
  const Function* function;
  std::size_t count;
  std::optional<Type> type;
  std::shared_ptr<const re2::RE2> pattern;
};

/// In postfix order, so that a long expression needs no recursion to run.
struct Program {
  std::vector<std::variant<Constant, Load, Apply>> instructions;
  /// From the last instruction of the condition of each `if(c, a, b)` to the last of `a`.
  std::map<std::size_t, std::size_t> branches;
  std::vector<std::size_t> reads;  ///< columns of the schema
  std::optional<Type> type;        ///< none for what can only be null
};

Program compile(const Source& source, std::string_view part, const Schema& schema);

}  // namespace perfhost::expression
