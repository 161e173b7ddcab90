// Traces repeat themselves, so what repeats is kept once and events hold its number.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <initializer_list>
#include <limits>
#include <perfhost/hash.hpp>
#include <perfhost/records.hpp>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace perfhost::trace {

using Id = std::uint32_t;
inline constexpr Id no_id = std::numeric_limits<Id>::max();

/// Values numbered from 0, each made when its key is first seen. They never move.
template <class Value>
class Numbered {
 public:
  Numbered() = default;
  Numbered(const Numbered&) = delete;
  Numbered& operator=(const Numbered&) = delete;

  Id find_or_add(std::string_view key, auto&& make) {
    if (last_ != nullptr && last_->first == key) return last_->second;
    auto found = ids_.find(key);
    if (found == ids_.end()) {
      values_.push_back(make());
      found = ids_.emplace(key, static_cast<Id>(values_.size() - 1)).first;
    }
    last_ = &*found;
    return found->second;
  }

  Id find_or_add(std::initializer_list<std::string_view> parts, auto&& make) {
    std::size_t size = parts.size();
    for (const std::string_view part : parts) size += part.size();
    if (key_.size() < size) key_.resize(size);
    char* end = key_.data();
    for (const std::string_view part : parts) {
      end = std::copy(part.begin(), part.end(), end);
      *end++ = '\0';
    }
    return find_or_add(std::string_view(key_.data(), size), make);
  }

  Value& operator[](Id id) { return values_[id]; }
  const Value& operator[](Id id) const { return values_[id]; }
  std::size_t size() const { return values_.size(); }

  void clear() {
    ids_.clear();
    values_.clear();
    last_ = nullptr;
  }

 private:
  struct Hash {
    using is_transparent = void;
    std::size_t operator()(std::string_view key) const { return hash(key); }
  };

  std::unordered_map<std::string, Id, Hash, std::equal_to<>> ids_;
  const std::pair<const std::string, Id>* last_ = nullptr;
  std::deque<Value> values_;
  std::string key_;
};

/// Adds records, making the kernel of each only once for as long as there are not too many.
template <class KernelRow, class CallRow>
class RecordWriter {
 public:
  explicit RecordWriter(Records<KernelRow, CallRow>& records) : records_(records) {}

  /// `key` stands for all that `make()` depends on.
  void add(std::initializer_list<Id> key, auto&& make, const CallRow& call) {
    if (kernels_.size() == most_kernels) kernels_.clear();
    const std::string_view bytes(reinterpret_cast<const char*>(key.begin()),
                                 key.size() * sizeof(Id));
    Known& known = kernels_[kernels_.find_or_add(bytes, [&] { return Known{make(), {}}; })];
    records_.add(known.kernel, known.slot, call);
  }

 private:
  static constexpr std::size_t most_kernels = 16384;

  struct Known {
    KernelRow kernel;
    KernelSlot slot;
  };

  Records<KernelRow, CallRow>& records_;
  Numbered<Known> kernels_;
};

}  // namespace perfhost::trace
