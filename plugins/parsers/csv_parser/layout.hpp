// How to read one input: its header, its decimal mark, and the name and type of each column.
#pragma once

#include <optional>
#include <perfhost/binder.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "header.hpp"
#include "numbers.hpp"

namespace perfhost::csv {

/// An option's `name = value`.
struct Assignment {
  std::string name;
  std::string value;
};

/// What the user has said, which overrides what is found.
struct Overrides {
  std::string delimiters{usual_delimiters};
  std::optional<char> decimal;
  std::optional<TimeUnit> time_unit;
  std::vector<Assignment> headings;  ///< a column's name, and the heading that it is read from
};

struct SourceColumn {
  std::string name;
  std::optional<Type> type;      ///< nothing if no cell tells
  std::optional<TimeUnit> unit;  ///< set for times, of which each cell may also name its own
  char decimal = '.';
  std::size_t output = no_column;
};

struct TableLayout {
  HeaderRow header;
  char decimal = '.';  ///< of most numbers
  std::vector<SourceColumn> columns;
  std::vector<std::string> assumptions;  ///< to tell the user
  std::string fault;                     ///< if not empty, why the input cannot be read
};

/// Judges by `head`, which is all of the input if `complete`.
TableLayout find_layout(std::string_view head, bool complete, const Overrides& overrides);

/// The narrowest type that holds values of both.
Type common_type(Type a, Type b);

}  // namespace perfhost::csv
