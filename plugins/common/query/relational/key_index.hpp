// Numbers the distinct values of some columns, for grouping and joining.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <perfhost/batch.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::relational {

/// Counts from 0, in the order in which records first showed the keys.
using KeyId = std::uint32_t;
inline constexpr KeyId no_key = std::numeric_limits<KeyId>::max();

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

/// Null is a value like any other. A key costs its own bytes and about 30 more.
class KeyIndex {
 public:
  std::size_t size() const { return starts_.size() - 1; }

  /// Every call on one index must give columns of the same types.
  KeyIds add(const Batch& batch, std::span<const KeyColumn> columns);
  /// As add(), but gives `no_key` for a key that is new.
  KeyIds find(const Batch& batch, std::span<const KeyColumn> columns) const;

  /// What a key holds for `columns[position]`. Text is valid until the next add().
  Value value(KeyId id, std::size_t position, Type type) const;

 private:
  struct Slot {
    std::uint32_t hash = 0;
    KeyId id = no_key;
  };

  std::string_view key_of(KeyId id) const {
    return {bytes_.data() + starts_[id], starts_[id + 1] - starts_[id]};
  }
  KeyIds resolve(const Batch& batch, std::span<const KeyColumn> columns, auto id_of) const;
  std::size_t slot_of(std::string_view key, std::uint32_t hash) const;
  void grow();

  std::string bytes_;  // the encoded keys, end to end
  std::vector<std::size_t> starts_{0};
  std::vector<Slot> slots_ = std::vector<Slot>(64);  // open addressing; a power of two
};

}  // namespace perfhost::relational
