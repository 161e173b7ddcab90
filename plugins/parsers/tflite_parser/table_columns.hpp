// The Run Order table's own columns, under its own names.
#pragma once

#include <cstddef>
#include <perfhost/binder.hpp>

#include "emit.hpp"

namespace perfhost::tflite {

class TableColumns {
 public:
  /// Adds the columns. Reads the inputs ahead, to leave out those that none of them has.
  explicit TableColumns(Binder& binder);

  /// For the record that is added next.
  void set(const Row& row, const Node& node, Records<Node>& records) const;

 private:
  std::size_t type_ = no_column;
  std::size_t start_ = no_column;
  std::size_t first_ = no_column;  // avg_ms, %, cdf%, mem KB and times called follow it
  std::size_t block_ = no_column;
};

}  // namespace perfhost::tflite
