// The table behind every numbering of keys: from a hash to the numbers that have it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <perfhost/error.hpp>
#include <utility>
#include <vector>

namespace perfhost {

using Id = std::uint32_t;
inline constexpr Id no_id = std::numeric_limits<Id>::max();

/// Open addressing, at 12 to 24 bytes a key. The caller keeps the keys, and `is_key(id)` compares
/// one of them with the one that is sought.
class HashIndex {
 public:
  std::size_t size() const { return size_; }

  /// `no_id` for a new key.
  Id find(std::uint64_t hash, auto&& is_key) const {
    for (std::size_t at = home_of(hash);; at = (at + 1) & mask()) {
      const Slot& slot = slots_[at];
      if (slot.id == no_id || (slot.hash == static_cast<std::uint32_t>(hash) && is_key(slot.id)))
        return slot.id;
    }
  }

  /// Gives a new key the next number, from 0.
  Id add(std::uint64_t hash) {
    if (size_ * 3 >= slots_.size() * 2) grow();
    const auto id = static_cast<Id>(size_++);
    place({static_cast<std::uint32_t>(hash), id});
    return id;
  }

  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&slots_[home_of(hash)]); }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    Id id = no_id;
  };

  std::size_t mask() const { return slots_.size() - 1; }
  std::size_t home_of(std::uint64_t hash) const { return hash & mask(); }

  void place(Slot slot) {
    std::size_t at = home_of(slot.hash);
    while (slots_[at].id != no_id) at = (at + 1) & mask();
    slots_[at] = slot;
  }

  [[gnu::noinline]] void grow() {
    if (slots_.size() > no_id)
      throw Error("there are over 2 billion distinct keys; use fewer columns");
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
      if (slot.id != no_id) place(slot);
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(8);  // a power of two
  std::size_t size_ = 0;
};

/// Numbers keys by a hash of 64 bits alone, where the keys are too large to keep. Of a million
/// keys, two share a number with a chance of 3 in 100 million.
class DigestIndex {
 public:
  std::size_t size() const { return digests_.size(); }

  Id find(std::uint64_t digest) const {
    return index_.find(digest, [&](Id id) { return digests_[id] == digest; });
  }
  /// A new digest gets the next number, from 0.
  Id intern(std::uint64_t digest) {
    if (const Id known = find(digest); known != no_id) return known;
    digests_.push_back(digest);
    return index_.add(digest);
  }
  void prefetch(std::uint64_t digest) const { index_.prefetch(digest); }

 private:
  HashIndex index_;
  std::vector<std::uint64_t> digests_;
};

}  // namespace perfhost
