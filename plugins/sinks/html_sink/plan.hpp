// What the option `sections` asks for: `Heading = kind(input, column, ...)`.
#pragma once

#include <cstddef>
#include <perfhost/binder.hpp>
#include <string>
#include <vector>

#include "common/present/chosen.hpp"

namespace perfhost::html {

struct Plan {
  std::string heading;
  std::string kind;
  std::size_t input = 0;
  /// Those that the user named come first, then those that the kind also reads.
  std::vector<present::Chosen> columns;
  std::size_t named = 0;
  /// Whether compare's totals are shown by a verdict, and so are not rows of this section.
  bool without_totals = false;
  bool is_optional = false;  ///< it is left out where it has no row

  bool is_table() const { return kind == "table" || kind == "kernels"; }
};

/// Without `sections`, each input is a table. `columns` are those of a table that names none.
/// Faults are reported to the binder.
std::vector<Plan> plan_sections(const std::vector<std::string>& sections,
                                const std::vector<std::string>& columns, const Binder& binder);

}  // namespace perfhost::html
