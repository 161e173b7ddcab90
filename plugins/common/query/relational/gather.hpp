// Building columns from the cells of others.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <perfhost/batch.hpp>
#include <span>

namespace perfhost::relational {

/// A record of one of several batches.
struct RowLocation {
  static constexpr std::uint32_t nowhere = std::numeric_limits<std::uint32_t>::max();

  std::uint32_t batch = nowhere;
  std::uint32_t row = 0;

  friend auto operator<=>(const RowLocation&, const RowLocation&) = default;
};

/// The cells of `column` at `places`, with null for a place that is nowhere.
Column gather(std::span<const Batch> batches, std::span<const RowLocation> places,
              std::size_t column, Type type);

/// `column` as `type`, which is its own, or float for an int column.
inline Column converted(const Column& column, Type type) {
  if (column.is_absent() || column.type() == type) return column;
  ColumnBuilder cells(type);
  cells.reserve(column.size());
  for (std::size_t row = 0; row < column.size(); ++row) cells.append(column.value(row));
  return cells.finish();
}

}  // namespace perfhost::relational
