#include "common/query/relational/gather.hpp"

#include <algorithm>
#include <array>

namespace perfhost::relational {
namespace {

struct Cell {
  const Column* column;  // null if the cell is
  std::size_t row;
};

Cell cell_at(std::span<const Batch> batches, RowLocation place, std::size_t index) {
  if (place.batch == RowLocation::nowhere) return {};
  const Batch& batch = batches[place.batch];
  const Column& column = batch.column(index);
  const std::size_t row = batch.table(index) == Table::kernels ? batch.key(place.row) : place.row;
  return {column.is_null(row) ? nullptr : &column, row};
}

void prefetch(const Cell& cell, Type type) {
  if (cell.column == nullptr || type == Type::boolean) return;
  const std::size_t size = type == Type::text ? sizeof(std::int32_t) : sizeof(double);
  __builtin_prefetch(cell.column->values<char>() + (cell.row * size));
}

void append(ColumnBuilder& builder, const Cell& cell) {
  if (cell.column == nullptr) {
    builder.append_null();
  } else if (cell.column->type() == Type::text && builder.type() == Type::text) {
    builder.append_text(cell.column->text(cell.row));
  } else if (is_number(cell.column->type()) && builder.type() == Type::real) {
    builder.append_real(cell.column->real(cell.row));
  } else {
    builder.append(cell.column->value(cell.row));
  }
}

}  // namespace

[[gnu::flatten]] Column gather(std::span<const Batch> batches, std::span<const RowLocation> places,
                               std::size_t column, Type type) {
  const auto lacks_it = [&](const Batch& batch) { return batch.column(column).is_absent(); };
  if (batches.size() < places.size() && std::ranges::all_of(batches, lacks_it)) return {};
  ColumnBuilder builder(type);
  builder.reserve(places.size());
  // A block of cells is fetched before any is copied, so that their cache misses overlap.
  std::array<Cell, 64> block{};
  while (!places.empty()) {
    const auto cells = std::span(block).first(std::min(block.size(), places.size()));
    for (std::size_t i = 0; i < cells.size(); ++i) {
      cells[i] = cell_at(batches, places[i], column);
      prefetch(cells[i], type);
    }
    for (const auto& [source, row] : cells) {
      if (source == nullptr || source->type() != Type::text) continue;
      __builtin_prefetch(source->text(row).data());
      __builtin_prefetch(source->text(row).data() + source->text(row).size());
    }
    for (const Cell& cell : cells) append(builder, cell);
    places = places.subspan(cells.size());
  }
  return builder.finish();
}

}  // namespace perfhost::relational
