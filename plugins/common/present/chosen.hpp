// The columns that a sink's `columns` option asks for.
#pragma once

#include <cstddef>
#include <perfhost/binder.hpp>
#include <string>
#include <vector>

namespace perfhost::present {

struct Chosen {
  Field field;
  std::size_t index = no_column;  ///< in the input's batches
};

inline constexpr const char* path_help = "file to write; - is standard output";
inline constexpr const char* columns_help =
    "columns to write, in order (name? if the input may lack it); by default all";

/// Declares that the stage reads `names`, or every column if there are none. A repeated name counts
/// once. A missing one fails the bind at the line of `option`, unless it is written `name?`.
std::vector<Chosen> choose_columns(const Binder& binder, const std::vector<std::string>& names,
                                   std::size_t input = 0, const char* option = "columns");

}  // namespace perfhost::present
