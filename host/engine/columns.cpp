#include "engine/columns.hpp"

#include <algorithm>

namespace perfhost::host {
namespace {

Column converted(const Column& column, Type type) {
  if (column.is_absent() || column.type() == type) return column;
  ColumnBuilder builder(type);
  builder.reserve(column.size());
  for (std::size_t row = 0; row < column.size(); ++row) builder.append(column.value(row));
  return builder.finish();
}

/// The same records, all of one kernel, so that a constant column needs one row.
Batch with_one_kernel(const Batch& flat) {
  Batch batch(Keys(std::vector<std::int32_t>(flat.rows())), 1);
  for (std::size_t i = flat.width(); i-- > 0;) batch.set(i, flat.column(i));
  return batch;
}

}  // namespace

Batch rearrange(const Batch& batch, std::span<const std::size_t> places, const Schema& schema) {
  Batch result = batch.without_columns();
  for (std::size_t i = std::min(places.size(), batch.width()); i-- > 0;) {
    if (batch.column(i).is_absent() || places[i] >= schema.size()) continue;
    result.set(places[i], converted(batch.column(i), schema[places[i]].type), batch.table(i));
  }
  return result;
}

Batch keep_columns(const Batch& batch, const std::vector<bool>& marked) {
  Batch result = batch.without_columns();
  for (std::size_t i = std::min(marked.size(), batch.width()); i-- > 0;) {
    if (marked[i] && !batch.column(i).is_absent()) result.set(i, batch.column(i), batch.table(i));
  }
  return result;
}

void fill_nulls(Batch& batch, std::size_t index, const Column& column, Table table, Type type) {
  const Column& old = batch.column(index);
  if (old.is_absent()) {
    batch.set(index, converted(column, type), table);
    return;
  }
  if (!old.has_nulls() || column.is_absent()) {
    batch.set(index, converted(old, type), batch.table(index));
    return;
  }
  const bool per_kernel = table == Table::kernels && batch.table(index) == Table::kernels;
  const Cells first = per_kernel ? Cells(old, nullptr) : batch[index];
  const Cells second(column,
                     table == Table::kernels && !per_kernel ? batch.keys().span().data() : nullptr);
  const std::size_t rows = per_kernel ? batch.kernels() : batch.rows();
  ColumnBuilder filled(type);
  filled.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    filled.append(first.is_null(row) ? second.value(row) : first.value(row));
  }
  batch.set(index, filled.finish(), per_kernel ? Table::kernels : Table::calls);
}

void fill_nulls(Batch& batch, std::size_t index, const Value& value) {
  if (!batch.column(index).has_nulls()) return;
  if (batch.is_flat()) batch = with_one_kernel(batch);
  fill_nulls(batch, index, repeat(value, batch.kernels()), Table::kernels, value.type());
}

}  // namespace perfhost::host
