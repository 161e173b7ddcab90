// Keeps what repeats once, so that others can hold its number. For the keys of whole batches there
// is relational::KeyIndex, and for the lines of an event parser the SDK's own cache.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <initializer_list>
#include <perfhost/hash.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "common/base/hash_index.hpp"

namespace perfhost {

/// A number, an enumerator or an address as a part of a key.
template <class T>
std::string_view key_bytes(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};  // NOLINT(bugprone-sizeof-expression)
}

/// Values numbered from 0, each made when its key is first seen. They never move.
template <class Value>
class Interner {
 public:
  Interner() = default;
  Interner(const Interner&) = delete;
  Interner& operator=(const Interner&) = delete;
  /// What it is moved from must not be used again.
  Interner(Interner&&) = default;  // NOLINT(*-noexcept-move-*): a deque's may throw

  /// `no_id` for a new key.
  Id find(std::string_view key) const { return find(key, hash(key)); }

  Id intern(std::string_view key, auto&& make) {
    if (last_ != no_id && key_of(last_) == key) return last_;
    const std::uint64_t digest = hash(key);
    last_ = find(key, digest);
    if (last_ != no_id) return last_;
    values_.push_back(make());
    key_starts_.push_back(keys_.append(key).size());
    return last_ = index_.add(digest);
  }

  Id intern(std::initializer_list<std::string_view> parts, auto&& make) {
    std::size_t size = parts.size();
    for (const std::string_view part : parts) size += part.size();
    if (key_.size() < size) key_.resize(size);
    char* end = key_.data();
    for (const std::string_view part : parts) {
      end = std::copy(part.begin(), part.end(), end);
      *end++ = '\0';
    }
    return intern(std::string_view(key_.data(), size), make);
  }

  /// For values that are their keys.
  Id intern(std::string_view key) {
    return intern(key, [&] { return Value(key); });
  }

  /// The values, in order; it is then empty.
  std::deque<Value> release() {
    std::deque<Value> values = std::move(values_);
    clear();
    return values;
  }

  /// Valid until the next key is added.
  std::string_view key_of(Id id) const {
    return {keys_.data() + key_starts_[id], key_starts_[id + 1] - key_starts_[id]};
  }
  Value& operator[](Id id) { return values_[id]; }
  const Value& operator[](Id id) const { return values_[id]; }
  std::size_t size() const { return values_.size(); }
  bool empty() const { return values_.empty(); }
  auto begin() { return values_.begin(); }
  auto end() { return values_.end(); }
  auto begin() const { return values_.begin(); }
  auto end() const { return values_.end(); }

  void clear() {
    index_ = {};
    keys_.clear();
    key_starts_.resize(1);
    values_.clear();
    last_ = no_id;
  }

 private:
  Id find(std::string_view key, std::uint64_t digest) const {
    return index_.find(digest, [&](Id id) { return key_of(id) == key; });
  }

  HashIndex index_;
  std::string keys_;  // end to end
  std::vector<std::size_t> key_starts_{0};
  Id last_ = no_id;
  std::deque<Value> values_;
  std::string key_;
};

/// Numbers texts, and keeps nothing else of them.
class Dictionary : public Interner<std::monostate> {
 public:
  using Interner::intern;
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): it is an overload
  Id intern(std::string_view text) {
    return Interner::intern(text, [] { return std::monostate(); });
  }
};

}  // namespace perfhost
