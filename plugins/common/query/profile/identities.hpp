// Tells kernels apart by value, across batches.
#pragma once

#include <cstdint>
#include <perfhost/binder.hpp>
#include <string>
#include <vector>

#include "common/query/relational/key_index.hpp"

namespace perfhost::profile {

/// Numbers, from 0 in the order first seen, the distinct kernels of each source, scope and event.
class Identities {
 public:
  /// Records that differ in one of the `further` columns get different numbers too.
  Identities(const Binder& binder, std::size_t input, const std::vector<std::string>& further);

  /// A number for each record; valid until the next call.
  const std::vector<std::int32_t>& number(const Batch& batch);

 private:
  std::vector<relational::KeyColumn> columns_;
  relational::KeyIndex index_;
  std::vector<std::int32_t> numbers_;
};

/// As Binder::reader(), but a column that is missing, or is of another type, reads as null. The
/// latter happens to a column that went through a CSV file without a value.
template <class Row>
Reader<Row> lenient_reader(const Binder& binder, std::size_t input) {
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

}  // namespace perfhost::profile
