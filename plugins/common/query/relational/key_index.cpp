#include "common/query/relational/key_index.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <perfhost/hash.hpp>
#include <utility>

#include "common/query/relational/order.hpp"

namespace perfhost::relational {
namespace {

// A key is its cells in turn: the number of bytes plus one (0 for null), then the bytes.
using CellHeader = std::uint32_t;

void append_bytes(std::string& key, auto number) {
  key.append(std::bit_cast<std::array<char, sizeof number>>(number).data(), sizeof number);
}

template <class T>
T read_bytes(std::string_view key) {
  T number{};
  std::memcpy(&number, key.data(), sizeof number);
  return number;
}

void append_cell(std::string& key, const Cells& cells, std::size_t row, Type type) {
  if (cells.is_null(row)) {
    append_bytes(key, CellHeader{0});
  } else if (type == Type::text) {
    const std::string_view text = cells.text(row);
    append_bytes(key, static_cast<CellHeader>(text.size() + 1));
    key += text;
  } else {
    append_bytes(key, CellHeader{sizeof(double) + 1});
    if (type == Type::real) {
      append_bytes(key, canonical(cells.real(row)));
    } else {
      append_bytes(key, type == Type::integer ? cells.integer(row) : cells.boolean(row));
    }
  }
}

}  // namespace

std::vector<std::int32_t> kernels_by_first_use(const Batch& batch) {
  std::vector<std::int32_t> order;
  order.reserve(batch.kernels());
  std::vector<std::uint8_t> seen(batch.kernels());
  for (const std::int32_t key : batch.keys().span()) {
    if (std::exchange(seen[key], 1) != 0) continue;
    order.push_back(key);
    if (order.size() == seen.size()) break;
  }
  return order;
}

KeyIds KeyIndex::resolve(const Batch& batch, std::span<const KeyColumn> columns, auto id_of) const {
  const bool per_kernel =
      !batch.is_flat() && std::ranges::all_of(columns, [&](const KeyColumn& key) {
        return batch.table(key.column) == Table::kernels;
      });
  std::vector<Cells> cells;
  for (const KeyColumn& key : columns) {
    cells.push_back(per_kernel ? Cells(batch.column(key.column), nullptr) : batch[key.column]);
  }
  const auto order = per_kernel ? kernels_by_first_use(batch) : std::vector<std::int32_t>();
  const auto row_at = [&](std::size_t i) {
    return per_kernel ? static_cast<std::size_t>(order[i]) : i;
  };
  KeyIds found{per_kernel ? Table::kernels : Table::calls,
               std::vector<KeyId>(per_kernel ? order.size() : batch.rows())};

  // A block of keys is hashed before any is looked up, so that their cache misses overlap.
  constexpr std::size_t block = 32;
  std::array<std::uint32_t, block> hashes{};
  std::array<std::string, block> keys;
  for (std::size_t first = 0; first < found.ids.size(); first += block) {
    const std::size_t count = std::min(block, found.ids.size() - first);
    for (std::size_t i = 0; i < count; ++i) {
      keys[i].clear();
      for (std::size_t k = 0; k < cells.size(); ++k) {
        append_cell(keys[i], cells[k], row_at(first + i), columns[k].type);
      }
      hashes[i] = static_cast<std::uint32_t>(hash(keys[i]));
      __builtin_prefetch(&slots_[hashes[i] & (slots_.size() - 1)]);
    }
    for (std::size_t i = 0; i < count; ++i)
      found.ids[row_at(first + i)] = id_of(keys[i], hashes[i]);
  }
  return found;
}

[[gnu::flatten]] KeyIds KeyIndex::add(const Batch& batch, std::span<const KeyColumn> columns) {
  return resolve(batch, columns, [this](std::string_view key, std::uint32_t hash) {
    Slot& slot = slots_[slot_of(key, hash)];
    if (slot.id != no_key) return slot.id;
    const auto id = static_cast<KeyId>(size());
    slot = {hash, id};
    bytes_ += key;
    starts_.push_back(bytes_.size());
    if (size() * 3 > slots_.size() * 2) grow();
    return id;
  });
}

KeyIds KeyIndex::find(const Batch& batch, std::span<const KeyColumn> columns) const {
  return resolve(batch, columns, [this](std::string_view key, std::uint32_t hash) {
    return slots_[slot_of(key, hash)].id;
  });
}

[[gnu::flatten]] Value KeyIndex::value(KeyId id, std::size_t position, Type type) const {
  std::string_view rest = key_of(id);
  for (; position > 0; --position) {
    rest.remove_prefix(sizeof(CellHeader) + std::max(read_bytes<CellHeader>(rest), 1U) - 1);
  }
  const auto header = read_bytes<CellHeader>(rest);
  if (header == 0) return {};
  const std::string_view cell = rest.substr(sizeof header, header - 1);
  switch (type) {
    case Type::boolean: return Value(read_bytes<std::int64_t>(cell) != 0);
    case Type::integer: return Value(read_bytes<std::int64_t>(cell));
    case Type::real: return Value(read_bytes<double>(cell));
    case Type::text: return Value(cell);
  }
  return {};
}

std::size_t KeyIndex::slot_of(std::string_view key, std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t at = hash & mask;; at = (at + 1) & mask) {
    const Slot& slot = slots_[at];
    if (slot.id == no_key || (slot.hash == hash && key_of(slot.id) == key)) return at;
  }
}

void KeyIndex::grow() {
  if (slots_.size() > no_key)
    throw Error("there are over 2 billion distinct keys; use fewer columns");
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots_.size() * 2));
  const std::size_t mask = slots_.size() - 1;
  for (const Slot& slot : old) {
    if (slot.id == no_key) continue;
    std::size_t at = slot.hash & mask;
    while (slots_[at].id != no_key) at = (at + 1) & mask;
    slots_[at] = slot;
  }
}

}  // namespace perfhost::relational
