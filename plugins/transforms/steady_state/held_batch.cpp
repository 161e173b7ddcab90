#include "held_batch.hpp"

#include <limits>
#include <numeric>
#include <utility>

namespace perfhost::steady {
namespace {

Batch copy_of(const Batch& batch) {
  const auto keys = batch.keys().span();
  Batch copy = batch.is_flat()
                   ? Batch(batch.rows())
                   : Batch(Keys(std::vector(keys.begin(), keys.end())), batch.kernels());
  std::vector<std::int32_t> rows(batch.rows());
  std::iota(rows.begin(), rows.end(), 0);
  for (std::size_t index = 0; index < batch.width(); ++index) {
    const Column& column = batch.column(index);
    copy.set(index, take(column, std::span(rows).first(column.size())), batch.table(index));
  }
  return copy;
}

}  // namespace

HeldBatch::HeldBatch(const Batch& batch, relational::KeyIds identities)
    : rest_(batch), identities_(std::move(identities)) {
  constexpr std::size_t min_kernels = 4096;
  const Table table = batch.is_flat() ? Table::calls : Table::kernels;
  for (std::size_t index = 0; index < batch.width(); ++index) {
    const Column& column = batch.column(index);
    if (column.size() >= min_kernels && column.type() == Type::text && batch.table(index) == table)
      pack(index);
  }
  if (packed_.empty()) return;
  // The columns of an imported batch share one owner, which any of them would keep.
  rest_ = copy_of(rest_);
}

[[gnu::flatten]] void HeldBatch::pack(std::size_t column) {
  const Column& texts = rest_.column(column);
  Dictionary dictionary;
  std::vector<std::uint8_t> codes(texts.size());  // 0 for null
  for (std::size_t row = 0; row < texts.size(); ++row) {
    if (texts.is_null(row)) continue;
    const Id id = dictionary.intern(texts.text(row));
    if (id == std::numeric_limits<std::uint8_t>::max()) return;
    codes[row] = static_cast<std::uint8_t>(id + 1);
  }
  ColumnBuilder distinct(Type::text);
  distinct.append_null();
  for (Id id = 0; id < dictionary.size(); ++id) distinct.append_text(dictionary.key_of(id));
  packed_.push_back({column, rest_.table(column), distinct.finish(), std::move(codes)});
  rest_.set(column, {});
}

Batch HeldBatch::whole(const Tasks& tasks) const {
  std::vector<Column> columns(packed_.size());
  tasks.for_each(packed_.size(), [&](std::size_t i) {
    const std::vector<std::int32_t> rows(packed_[i].codes.begin(), packed_[i].codes.end());
    columns[i] = take(packed_[i].distinct, rows);
  });
  Batch batch = rest_;
  for (std::size_t i = 0; i < packed_.size(); ++i)
    batch.set(packed_[i].column, std::move(columns[i]), packed_[i].table);
  return batch;
}

}  // namespace perfhost::steady
