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

// A key is its cells in turn: the number of bytes plus one (0 for null), then the bytes. In
// a wide key, the header of a text is its number plus one, and no bytes follow.
using CellHeader = std::uint32_t;
constexpr std::size_t min_wide_columns = 8;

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

bool is_per_kernel(const Batch& batch, std::span<const KeyColumn> columns) {
  return !batch.is_flat() && std::ranges::all_of(columns, [&](const KeyColumn& key) {
    return batch.table(key.column) == Table::kernels;
  });
}

/// The digest of a key is the sum of those of its cells.
std::uint64_t cell_digest(const Cells& cells, std::size_t row, Type type, std::size_t position) {
  if (cells.is_null(row)) return 0;
  const std::uint64_t seed = mix(position, 0);
  if (type == Type::text) return hash(cells.text(row), seed);
  if (type == Type::real) return hash(key_bytes(canonical(cells.real(row))), seed);
  return hash(key_bytes(type == Type::integer ? cells.integer(row) : cells.boolean(row)), seed);
}

}  // namespace

[[gnu::flatten]] Digests digests_of(const Batch& batch, std::span<const KeyColumn> columns) {
  Digests digests{Table::kernels, std::vector<std::uint64_t>(batch.kernels())};
  const auto add_columns_of = [&](Table table) {
    for (std::size_t position = 0; position < columns.size(); ++position) {
      const auto [column, type] = columns[position];
      if (batch.table(column) != table || batch.column(column).is_absent()) continue;
      const Cells cells(batch.column(column), nullptr);
      for (std::size_t row = 0; row < digests.values.size(); ++row)
        digests.values[row] += cell_digest(cells, row, type, position);
    }
  };
  add_columns_of(Table::kernels);
  if (is_per_kernel(batch, columns)) return digests;
  std::vector<std::uint64_t> of_calls(batch.rows());
  for (std::size_t row = 0; row < batch.rows() && !batch.is_flat(); ++row)
    of_calls[row] = digests.values[batch.key(row)];
  digests = {Table::calls, std::move(of_calls)};
  add_columns_of(Table::calls);
  return digests;
}

[[gnu::flatten]] std::uint64_t digest_of(const Batch& batch, std::size_t row,
                                         std::span<const KeyColumn> columns) {
  std::uint64_t digest = 0;
  for (std::size_t position = 0; position < columns.size(); ++position)
    digest += cell_digest(batch[columns[position].column], row, columns[position].type, position);
  return digest;
}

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

KeyIds KeyIndex::resolve(const Batch& batch, std::span<const KeyColumn> columns, auto number_of,
                         auto id_of) const {
  const bool per_kernel = is_per_kernel(batch, columns);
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
  std::array<std::uint64_t, block> hashes{};
  std::array<std::string, block> keys;
  for (std::size_t first = 0; first < found.ids.size(); first += block) {
    const std::size_t count = std::min(block, found.ids.size() - first);
    for (std::size_t i = 0; i < count; ++i) {
      keys[i].clear();
      for (std::size_t k = 0; k < cells.size(); ++k) {
        const std::size_t row = row_at(first + i);
        if (texts_.empty() || columns[k].type != Type::text || cells[k].is_null(row)) {
          append_cell(keys[i], cells[k], row, columns[k].type);
        } else {
          append_bytes(keys[i], std::min(number_of(k, cells[k].text(row)), no_id - 1) + 1);
        }
      }
      hashes[i] = hash(keys[i]);
      index_.prefetch(hashes[i]);
    }
    for (std::size_t i = 0; i < count; ++i)
      found.ids[row_at(first + i)] = id_of(keys[i], hashes[i]);
  }
  return found;
}

[[gnu::flatten]] KeyIds KeyIndex::add(const Batch& batch, std::span<const KeyColumn> columns) {
  if (columns.size() >= min_wide_columns) texts_.resize(columns.size());
  const auto number_of = [this](std::size_t position, std::string_view text) {
    return texts_[position].intern(text);
  };
  if (types_.empty()) std::ranges::transform(columns, std::back_inserter(types_), &KeyColumn::type);
  return resolve(batch, columns, number_of, [this](std::string_view key, std::uint64_t hash) {
    if (const KeyId known = find(key, hash); known != no_key) return known;
    keys_.push_back(store(key));
    return index_.add(hash);
  });
}

KeyIds KeyIndex::find(const Batch& batch, std::span<const KeyColumn> columns) const {
  return resolve(
      batch, columns,
      [this](std::size_t position, std::string_view text) { return texts_[position].find(text); },
      [this](std::string_view key, std::uint64_t hash) { return find(key, hash); });
}

[[gnu::flatten]] Value KeyIndex::value(KeyId id, std::size_t position, Type type) const {
  std::string_view rest = keys_[id];
  const auto is_numbered = [&](std::size_t at) {
    return !texts_.empty() && types_[at] == Type::text;
  };
  for (std::size_t at = 0; at < position; ++at) {
    const std::size_t size = is_numbered(at) ? 0 : std::max(read_bytes<CellHeader>(rest), 1U) - 1;
    rest.remove_prefix(sizeof(CellHeader) + size);
  }
  const auto header = read_bytes<CellHeader>(rest);
  if (header == 0) return {};
  if (is_numbered(position)) return Value(texts_[position].key_of(header - 1));
  const std::string_view cell = rest.substr(sizeof header, header - 1);
  switch (type) {
    case Type::boolean: return Value(read_bytes<std::int64_t>(cell) != 0);
    case Type::integer: return Value(read_bytes<std::int64_t>(cell));
    case Type::real: return Value(read_bytes<double>(cell));
    case Type::text: return Value(cell);
  }
  return {};
}

KeyId KeyIndex::find(std::string_view key, std::uint64_t hash) const {
  return index_.find(hash, [&](KeyId id) { return keys_[id] == key; });
}

std::string_view KeyIndex::store(std::string_view key) {
  if (room_.size() < key.size()) {
    const std::size_t size =
        key.size() + (std::size_t{1024} << std::min<std::size_t>(blocks_.size(), 10));
    room_ = {blocks_.emplace_back(std::make_unique_for_overwrite<char[]>(size)).get(), size};
  }
  const std::string_view stored(room_.data(), key.copy(room_.data(), key.size()));
  room_ = room_.subspan(key.size());
  return stored;
}

}  // namespace perfhost::relational
