// Records as two tables: what repeats is stored once, in `kernels`, and each call has a key to it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <perfhost/column.hpp>
#include <perfhost/schema.hpp>
#include <span>
#include <utility>
#include <vector>

namespace perfhost {

/// For each record, its row of the kernels table. Immutable and cheap to copy.
class Keys {
 public:
  Keys() = default;
  Keys(std::span<const std::int32_t> keys, std::shared_ptr<const void> owner)
      : keys_(keys), owner_(std::move(owner)) {}
  explicit Keys(std::vector<std::int32_t> keys) {
    auto owner = std::make_shared<const std::vector<std::int32_t>>(std::move(keys));
    keys_ = *owner;
    owner_ = std::move(owner);
  }

  std::span<const std::int32_t> span() const { return keys_; }
  const std::shared_ptr<const void>& owner() const { return owner_; }

 private:
  std::span<const std::int32_t> keys_;
  std::shared_ptr<const void> owner_;
};

/// A column of a batch, read by record whichever table holds it. Valid as long as the batch.
class Cells {
 public:
  Cells(const Column& column, const std::int32_t* keys) : column_(&column), keys_(keys) {}

  bool is_null(std::size_t row) const { return column_->is_null(at(row)); }
  bool boolean(std::size_t row) const { return column_->boolean(at(row)); }
  std::int64_t integer(std::size_t row) const { return column_->integer(at(row)); }
  double real(std::size_t row) const { return column_->real(at(row)); }
  std::string_view text(std::size_t row) const { return column_->text(at(row)); }
  Value value(std::size_t row) const { return column_->value(at(row)); }

 private:
  std::size_t at(std::size_t row) const {
    return keys_ != nullptr ? static_cast<std::size_t>(keys_[row]) : row;
  }

  const Column* column_;
  const std::int32_t* keys_;
};

enum class Table : std::uint8_t { kernels, calls };

/// Columns are numbered as in the schema settled at bind; one that was never set is null. Copies
/// share their buffers, so a stage may keep a batch, or pass it on with more columns, for little.
class Batch {
 public:
  /// A flat batch: every column is in the calls table.
  explicit Batch(std::size_t rows = 0) : rows_(rows) {}
  Batch(std::size_t rows, std::vector<Column> columns) : rows_(rows) {
    for (Column& column : columns) slots_.push_back({std::move(column), Table::calls});
  }
  /// Every kernel must be used by some key.
  Batch(Keys keys, std::size_t kernels)
      : rows_(keys.span().size()), kernels_(kernels), keys_(std::move(keys)) {}

  std::size_t rows() const { return rows_; }
  /// 0 in a flat batch.
  std::size_t kernels() const { return kernels_; }
  bool is_flat() const { return kernels_ == 0; }
  const Keys& keys() const { return keys_; }
  std::size_t key(std::size_t row) const { return static_cast<std::size_t>(keys_.span()[row]); }
  /// Columns from this number on are null.
  std::size_t width() const { return slots_.size(); }

  Cells operator[](std::size_t index) const {
    return {column(index), table(index) == Table::kernels ? keys_.span().data() : nullptr};
  }

  /// A column as stored, with a row per kernel or per call. One that is null throughout counts as
  /// a kernel column, unless the batch is flat.
  const Column& column(std::size_t index) const {
    static const Column absent;
    return index < slots_.size() ? slots_[index].column : absent;
  }
  Table table(std::size_t index) const {
    if (is_flat()) return Table::calls;
    return column(index).is_absent() ? Table::kernels : slots_[index].table;
  }
  /// Whether work on these columns can be done once per kernel rather than once per record.
  bool all_per_kernel(std::span<const std::size_t> indices) const {
    for (const std::size_t index : indices) {
      if (table(index) != Table::kernels) return false;
    }
    return !is_flat();
  }

  void set(std::size_t index, Column column, Table table = Table::calls) {
    if (index >= slots_.size()) slots_.resize(index + 1);
    slots_[index] = {std::move(column), table};
  }

  /// The same records with no column set.
  Batch without_columns() const { return is_flat() ? Batch(rows_) : Batch(keys_, kernels_); }

  /// The same records, whose column i is this batch's column `indices[i]`.
  Batch select(std::span<const std::size_t> indices) const {
    Batch selected = without_columns();
    selected.slots_.reserve(indices.size());
    for (const std::size_t index : indices)
      selected.slots_.push_back({column(index), table(index)});
    return selected;
  }

  /// A flat batch with a row per kernel; the columns of the calls table are null in it.
  Batch kernel_table() const {
    Batch flat(kernels_);
    for (std::size_t i = 0; i < width(); ++i) {
      if (table(i) == Table::kernels) flat.set(i, column(i));
    }
    return flat;
  }

  /// A column with a row per record.
  Column flat_column(std::size_t index) const {
    if (table(index) == Table::calls) return column(index);
    return perfhost::take(column(index), keys_.span());
  }

  Batch flatten() const {
    Batch flat(rows_);
    for (std::size_t i = 0; i < width(); ++i) flat.set(i, flat_column(i));
    return flat;
  }

  /// The records at `rows`, in that order, with only the kernels they use.
  Batch take(std::span<const std::int32_t> rows) const {
    std::vector<std::int32_t> used;
    Batch taken(rows.size());
    if (!is_flat()) {
      std::vector<std::int32_t> new_key(kernels_, -1);
      std::vector<std::int32_t> keys;
      keys.reserve(rows.size());
      for (const std::int32_t row : rows) {
        const std::size_t old_key = key(static_cast<std::size_t>(row));
        if (new_key[old_key] < 0) {
          new_key[old_key] = static_cast<std::int32_t>(used.size());
          used.push_back(static_cast<std::int32_t>(old_key));
        }
        keys.push_back(new_key[old_key]);
      }
      taken = Batch(Keys(std::move(keys)), used.size());
    }
    for (std::size_t i = 0; i < width(); ++i) {
      const bool per_kernel = table(i) == Table::kernels;
      taken.set(i, perfhost::take(column(i), per_kernel ? used : rows), table(i));
    }
    return taken;
  }

  /// The records for which `keep(row)` holds.
  Batch filter(auto keep) const {
    std::vector<std::int32_t> rows;
    for (std::size_t row = 0; row < rows_; ++row) {
      if (keep(row)) rows.push_back(static_cast<std::int32_t>(row));
    }
    return rows.size() == rows_ ? *this : take(rows);
  }

 private:
  struct Slot {
    Column column;
    Table table = Table::calls;
  };

  std::size_t rows_;
  std::size_t kernels_ = 0;
  Keys keys_;
  std::vector<Slot> slots_;
};

/// A good number of rows for a batch that a stage builds itself.
inline constexpr std::size_t rows_per_batch = 16384;

/// Builds flat batches for a schema that is known only at bind.
class BatchBuilder {
 public:
  explicit BatchBuilder(const Schema& schema) {
    for (const Field& field : schema) columns_.emplace_back(field.type);
  }

  /// Sets a cell of the current row, at most once. Cells that are not set are null.
  void set(std::size_t column, const Value& value) {
    if (value.is_null()) return;
    pad(columns_[column]);
    columns_[column].append(value);
  }
  void end_row() { ++rows_; }
  std::size_t rows() const { return rows_; }

  /// Leaves the builder empty.
  Batch finish() {
    Batch batch(rows_);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i].size() > 0) pad(columns_[i]);
      batch.set(i, columns_[i].finish());
    }
    rows_ = 0;
    return batch;
  }

 private:
  void pad(ColumnBuilder& column) const {
    while (column.size() < rows_) column.append_null();
  }

  std::vector<ColumnBuilder> columns_;
  std::size_t rows_ = 0;
};

}  // namespace perfhost
