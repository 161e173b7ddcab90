// Remembers what each descriptor meant, so that it is described once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <perfhost/hash.hpp>
#include <perfhost/records.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::detail {

/// Bounded: when full it starts afresh. A log that overflows it twice gains little from its size,
/// so for a while it then stays small enough for the processor's own cache.
template <class Meaning>
class DescriptorCache {
 public:
  struct Key {
    Key(std::string_view text, std::uint64_t within)
        : descriptor(text), context(within), hash(perfhost::hash(text, within)) {}

    std::string_view descriptor;
    std::uint64_t context;  ///< tells apart equal descriptors that mean different things
    std::uint64_t hash;
  };

  /// All that a hit reads, in one cache line.
  struct alignas(64) Node {
    std::string_view descriptor;
    std::uint64_t context = 0;
    std::uint64_t hash = 0;
    KernelSlot slot;
    std::unique_ptr<Meaning> meaning;
    std::uint32_t column = 0;  ///< where in its line the descriptor last stood
    bool is_kernel = false;
  };

  DescriptorCache() {
    nodes_.reserve(max_nodes);
    texts_.reserve(max_bytes);
  }

  /// A model runs its layers in order, so what followed the last few descriptors the last time
  /// will probably follow now. May be null.
  Node* predicted() {
    const Entry entry = successor_of(recent_);
    if (entry.tag != tag_of(recent_) || entry.node >= used_) return nullptr;
    Node& node = nodes_[entry.node];
    __builtin_prefetch(&successor_of(recent_after(node)));
    return &node;
  }

  /// Notes that a node's descriptor has come again.
  void visit(const Node& node) {
    successor_of(recent_) = {static_cast<std::uint16_t>(&node - nodes_.data()), tag_of(recent_)};
    recent_ = recent_after(node);
  }

  /// Visits the node; null on a miss.
  Node* find(const Key& key) {
    const Entry entry = entry_of(key);
    if (entry.tag == 0) return nullptr;
    visit(nodes_[entry.node]);
    return &nodes_[entry.node];
  }

  /// After a miss. `describe(descriptor, meaning)` gets the cache's copy of the text, overwrites
  /// some old meaning, and may throw. The node is valid until the next insert.
  Node& insert(const Key& key, auto describe) {
    if (used_ == room() || texts_.size() + key.descriptor.size() > texts_.capacity())
      clear(key.descriptor.size());
    if (used_ == nodes_.size()) nodes_.emplace_back().meaning = std::make_unique<Meaning>();
    Node& node = nodes_[used_];
    const std::size_t start = texts_.size();
    node.descriptor = std::string_view(texts_.append(key.descriptor)).substr(start);
    describe(node.descriptor, *node.meaning);
    node.context = key.context;
    node.hash = key.hash;
    node.slot = {};
    entry_of(key) = {static_cast<std::uint16_t>(used_++), tag_of(key.hash)};
    visit(node);
    return node;
  }

  /// During an insert: an earlier node whose descriptor starts with the stem, if one is at hand.
  /// If not, the new node will be. All nodes end together, so one may view the text of another.
  const Node* relative(const Key& stem) {
    std::uint16_t& index = relatives_[stem.hash % relatives_.size()];
    if (index < used_ && nodes_[index].context == stem.context &&
        nodes_[index].descriptor.starts_with(stem.descriptor))
      return &nodes_[index];
    index = static_cast<std::uint16_t>(used_);
    return nullptr;
  }

 private:
  static constexpr std::size_t max_nodes = 8192;
  static constexpr std::size_t max_bytes = std::size_t{4} << 20U;
  static constexpr std::size_t cycle = 512;  // clears, after which the full size is tried again

  /// All zeros if unused. The tag saves a look at a node that is not the one.
  struct Entry {
    std::uint16_t node;
    std::uint16_t tag;
  };

  static std::uint16_t tag_of(std::uint64_t hashed) {
    return static_cast<std::uint16_t>((hashed >> 32U) | 1U);
  }
  /// A hash of the last ten descriptors.
  std::uint64_t recent_after(const Node& node) const { return (recent_ << 6U) + node.hash; }
  Entry& successor_of(std::uint64_t recent) { return successors_[recent >> (48U + shrinkage_)]; }
  std::size_t room() const { return max_nodes >> shrinkage_; }

  Entry& entry_of(const Key& key) {
    for (std::size_t at = key.hash;; ++at) {
      Entry& entry = entries_[at & (entries_.size() - 1)];
      if (entry.tag == 0) return entry;
      if (entry.tag == tag_of(key.hash) && nodes_[entry.node].context == key.context &&
          nodes_[entry.node].descriptor == key.descriptor)
        return entry;
    }
  }

  void clear(std::size_t next_size) {
    shrinkage_ = ++clears_ % cycle < 2 ? 0 : 4;
    entries_.assign(4 * room(), {});
    texts_.clear();
    texts_.reserve(std::max(max_bytes, next_size));
    used_ = 0;
  }

  std::vector<Entry> entries_ = std::vector<Entry>(4 * max_nodes);
  std::vector<Entry> successors_ = std::vector<Entry>(std::size_t{1} << 16U);
  std::vector<std::uint16_t> relatives_ = std::vector<std::uint16_t>(max_nodes / 4);
  std::vector<Node> nodes_;
  std::string texts_;  // never grows, so views into it stay valid
  std::uint64_t recent_ = 0;
  std::size_t used_ = 0;
  std::size_t clears_ = 0;
  unsigned shrinkage_ = 0;  // how many times its sizes are halved
};

}  // namespace perfhost::detail
