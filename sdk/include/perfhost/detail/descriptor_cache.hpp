// Remembers what each descriptor meant, so that it is described once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <perfhost/hash.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::detail {

/// Bounded: when full it starts afresh, and if it has hardly been hit it rests for a while.
template <class Meaning>
class DescriptorCache {
 public:
  /// `context` tells apart equal descriptors that mean different things. Null on a miss.
  Meaning* find(std::string_view descriptor, std::uint64_t context) {
    // A model runs its layers in order, so what followed last time saves most of the hashing.
    Node* node = last_->next;
    if (node == nullptr || !node->is(descriptor, context)) {
      node = *slot_of(descriptor, context);
      if (node == nullptr) return nullptr;
      last_->next = node;
    }
    last_ = node;
    ++hits_;
    return &node->meaning;
  }

  /// After a miss. The result is valid until the next insert.
  Meaning& insert(std::string_view descriptor, std::uint64_t context, Meaning meaning) {
    if (used_ == most_nodes || bytes_ > most_bytes) clear();
    if (resting_ > 0) {
      --resting_;
      return start_.meaning = std::move(meaning);
    }
    if (used_ == nodes_.size()) nodes_.push_back(std::make_unique<Node>());
    Node& node = *nodes_[used_++];
    node.descriptor = descriptor;
    node.context = context;
    node.next = nullptr;
    node.meaning = std::move(meaning);
    bytes_ += descriptor.size();
    last_ = last_->next = *slot_of(descriptor, context) = &node;
    return node.meaning;
  }

 private:
  static constexpr std::size_t most_nodes = 8192;
  static constexpr std::size_t most_bytes = std::size_t{4} << 20U;

  struct Node {
    std::string descriptor;
    std::uint64_t context = 0;
    Node* next = nullptr;
    Meaning meaning;

    bool is(std::string_view text, std::uint64_t in) const {
      return context == in && descriptor == text;
    }
  };

  Node** slot_of(std::string_view descriptor, std::uint64_t context) {
    for (std::size_t at = hash(descriptor, context);; ++at) {
      Node*& slot = slots_[at % (4 * most_nodes)];
      if (slot == nullptr || slot->is(descriptor, context)) return &slot;
    }
  }

  void clear() {
    if (hits_ < used_ / 8) resting_ = 8 * most_nodes;
    slots_.assign(slots_.size(), nullptr);
    used_ = bytes_ = hits_ = 0;
    start_.next = nullptr;
    last_ = &start_;
  }

  std::vector<Node*> slots_ = std::vector<Node*>(4 * most_nodes);
  std::vector<std::unique_ptr<Node>> nodes_;
  Node start_;  // heads the chain, and holds the meaning while the cache rests
  Node* last_ = &start_;
  std::size_t used_ = 0;
  std::size_t bytes_ = 0;
  std::size_t hits_ = 0;
  std::size_t resting_ = 0;
};

}  // namespace perfhost::detail
