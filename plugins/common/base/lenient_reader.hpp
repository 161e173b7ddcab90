// Reads the columns that a stream happens to have.
#pragma once

#include <cstddef>
#include <perfhost/binder.hpp>
#include <vector>

namespace perfhost {

/// As Binder::reader(), but a column that is missing, or is of another type, reads as null. The
/// latter happens to a column that went through a CSV file without a value.
template <class Row>
Reader<Row> lenient_reader(const Binder& binder, std::size_t input = 0) {
  const Schema schema = binder.schema(input);
  std::vector<std::size_t> columns;
  for (const Field& wanted : schema_of<Row>()) {
    const auto found = find_column(schema, wanted.name);
    const bool fits = found && (schema[*found].type == wanted.type ||
                                (wanted.type == Type::real && is_number(schema[*found].type)));
    columns.push_back(fits ? binder.read(wanted.name, nullptr, input) : no_column);
  }
  return Reader<Row>(std::move(columns));
}

/// Whether any cell is not null.
inline bool has_values(const Column& column) {
  for (std::size_t row = 0; !column.is_absent() && row < column.size(); ++row) {
    if (!column.is_null(row)) return true;
  }
  return false;
}

}  // namespace perfhost
