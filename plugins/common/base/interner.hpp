// Keeps what repeats once, so that others can hold its number. For the keys of whole batches there
// is relational::KeyIndex, and for the lines of an event parser the SDK's own cache.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <initializer_list>
#include <limits>
#include <perfhost/hash.hpp>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace perfhost {

using Id = std::uint32_t;
inline constexpr Id no_id = std::numeric_limits<Id>::max();

/// A number or an enumerator as a part of a key.
std::string_view key_bytes(const auto& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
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
  Id find(std::string_view key) const {
    const auto found = ids_.find(key);
    return found != ids_.end() ? found->second : no_id;
  }

  Id intern(std::string_view key, auto&& make) {
    if (last_ != nullptr && last_->first == key) return last_->second;
    auto found = ids_.find(key);
    if (found == ids_.end()) {
      values_.push_back(make());
      found = ids_.emplace(key, static_cast<Id>(values_.size() - 1)).first;
    }
    last_ = &*found;
    return found->second;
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

  Value& operator[](Id id) { return values_[id]; }
  const Value& operator[](Id id) const { return values_[id]; }
  std::size_t size() const { return values_.size(); }
  bool empty() const { return values_.empty(); }
  auto begin() { return values_.begin(); }
  auto end() { return values_.end(); }
  auto begin() const { return values_.begin(); }
  auto end() const { return values_.end(); }

  void clear() {
    ids_.clear();
    values_.clear();
    last_ = nullptr;
  }

 private:
  struct Hash {
    using is_transparent = void;  // NOLINT(*-identifier-naming): the standard's name
    std::size_t operator()(std::string_view key) const { return hash(key); }
  };

  std::unordered_map<std::string, Id, Hash, std::equal_to<>> ids_;
  const std::pair<const std::string, Id>* last_ = nullptr;
  std::deque<Value> values_;
  std::string key_;
};

}  // namespace perfhost
