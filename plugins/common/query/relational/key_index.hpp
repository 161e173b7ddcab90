// Numbers the distinct values of some columns, for grouping and joining.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <perfhost/batch.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/interner.hpp"

namespace perfhost::relational {

/// Counts from 0, in the order in which records first showed the keys.
using KeyId = Id;
inline constexpr KeyId no_key = no_id;

struct KeyColumn {
  std::size_t column;
  Type type;  ///< as which it is compared; an int column may be compared as float
};

/// The keys of a batch's records.
struct KeyIds {
  Table table = Table::calls;  ///< kernels if all key columns are there
  std::vector<KeyId> ids;      ///< for each row of that table

  KeyId of_record(const Batch& batch, std::size_t row) const {
    return ids[table == Table::kernels ? batch.key(row) : row];
  }
};

/// The kernels of a batch that is not flat, in the order of their first records.
std::vector<std::int32_t> kernels_by_first_use(const Batch& batch);

/// For each record, a hash of 64 bits of its key.
struct Digests {
  Table table = Table::calls;         ///< kernels if all key columns are there
  std::vector<std::uint64_t> values;  ///< for each row of that table
};

/// A digest does not depend on the table that holds each column.
Digests digests_of(const Batch& batch, std::span<const KeyColumn> columns);
std::uint64_t digest_of(const Batch& batch, std::size_t row, std::span<const KeyColumn> columns);

/// Null is a value like any other. A key costs its own bytes and about 40 more. In keys of many
/// columns most text repeats, so there each text is kept once, and a key holds its number.
class KeyIndex {
 public:
  std::size_t size() const { return keys_.size(); }

  /// Every call on one index must give columns of the same types.
  KeyIds add(const Batch& batch, std::span<const KeyColumn> columns);
  /// As add(), but gives `no_key` for a key that is new.
  KeyIds find(const Batch& batch, std::span<const KeyColumn> columns) const;

  /// What a key holds for `columns[position]`. Text is valid until the next add().
  Value value(KeyId id, std::size_t position, Type type) const;

 private:
  KeyIds resolve(const Batch& batch, std::span<const KeyColumn> columns, auto number_of,
                 auto id_of) const;
  KeyId find(std::string_view key, std::uint64_t hash) const;
  std::string_view store(std::string_view key);

  HashIndex index_;
  std::vector<std::string_view> keys_;  // encoded, in the blocks
  std::vector<std::unique_ptr<char[]>> blocks_;
  std::span<char> room_;  // in the last block
  std::vector<Type> types_;
  std::deque<Dictionary> texts_;  // for each column of a wide key
};

}  // namespace perfhost::relational
