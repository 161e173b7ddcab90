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
  /// `context` tells apart equal descriptors that mean different things.
  struct Node {
    std::string descriptor;
    std::uint64_t context = 0;
    std::uint64_t hash = 0;
    std::size_t column = 0;  ///< where in its line the descriptor last stood
    Meaning meaning;
  };

  /// A model runs its layers in order, so what followed the last few descriptors the last time
  /// will probably follow now. May be null.
  Node* predicted() const { return successors_[successor_index()]; }

  /// Notes that a node's descriptor has come again.
  void visit(Node& node) {
    successors_[successor_index()] = &node;
    recent_ = (recent_ << 4U) + node.hash;  // so the last 16 count
    ++hits_;
  }

  /// Visits the node; null on a miss.
  Node* find(std::string_view descriptor, std::uint64_t context) {
    Node* node = *slot_of(descriptor, context, hash(descriptor, context));
    if (node != nullptr) visit(*node);
    return node;
  }

  /// After a miss. The result is valid until the next insert.
  Meaning& insert(std::string_view descriptor, std::uint64_t context, Meaning&& meaning) {
    if (used_ == most_nodes || bytes_ > most_bytes) clear();
    if (resting_ > 0) {
      --resting_;
      return uncached_ = std::move(meaning);
    }
    if (used_ == nodes_.size()) nodes_.push_back(std::make_unique<Node>());
    Node& node = *nodes_[used_++];
    node.descriptor = descriptor;
    node.context = context;
    node.hash = hash(descriptor, context);
    node.meaning = std::move(meaning);
    bytes_ += descriptor.size();
    *slot_of(descriptor, context, node.hash) = &node;
    return node.meaning;
  }

 private:
  static constexpr std::size_t most_nodes = 8192;
  static constexpr std::size_t most_bytes = std::size_t{4} << 20U;
  static constexpr unsigned table_bits = 15;
  static constexpr std::size_t table_size = std::size_t{1} << table_bits;

  std::size_t successor_index() const { return recent_ >> (64 - table_bits); }

  Node** slot_of(std::string_view descriptor, std::uint64_t context, std::uint64_t hashed) {
    for (std::size_t at = hashed;; ++at) {
      Node*& slot = slots_[at % table_size];
      if (slot == nullptr ||
          (slot->hash == hashed && slot->context == context && slot->descriptor == descriptor))
        return &slot;
    }
  }

  void clear() {
    if (hits_ < used_ / 8) resting_ = 8 * most_nodes;
    slots_.assign(table_size, nullptr);
    successors_.assign(table_size, nullptr);
    used_ = bytes_ = hits_ = 0;
  }

  std::vector<Node*> slots_ = std::vector<Node*>(table_size);
  std::vector<Node*> successors_ = std::vector<Node*>(table_size);
  std::vector<std::unique_ptr<Node>> nodes_;
  Meaning uncached_;
  std::uint64_t recent_ = 0;
  std::size_t used_ = 0;
  std::size_t bytes_ = 0;
  std::size_t hits_ = 0;
  std::size_t resting_ = 0;
};

}  // namespace perfhost::detail
