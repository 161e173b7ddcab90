// Rebuilds a batch so that its kernels table has a row per kernel and place. Later stages can then
// filter by phase and group by position once per row of that table rather than once per record.
#pragma once

#include <cstdint>
#include <perfhost/batch.hpp>
#include <vector>

#include "common/base/hash_index.hpp"

namespace perfhost::steady {

enum class Phase : std::uint8_t { setup, warmup, steady, stray };

struct Label {
  std::int32_t old_key = 0;
  Id identity = 0;
  std::int32_t position = 0;
  Phase phase = Phase::steady;

  friend bool operator==(const Label&, const Label&) = default;
};

class Labelling {
 public:
  explicit Labelling(const Batch& batch) : batch_(batch) {
    rows_.reserve(batch.rows());
    keys_.reserve(batch.rows());
  }

  /// Keeps a record; rows must ascend.
  void keep(std::size_t row, Id identity, std::int32_t position, Phase phase) {
    const Label label{batch_.is_flat() ? 0 : batch_.keys().span()[row], identity, position, phase};
    // In a log that repeats, a label is nearly always followed by the same one as last time.
    std::int32_t key = keys_.empty() ? -1 : successors_[keys_.back()];
    if (key < 0 || labels_[key] != label) key = look_up(label);
    rows_.push_back(static_cast<std::int32_t>(row));
    keys_.push_back(key);
  }

  /// One for each row of the new kernels table.
  const std::vector<Label>& labels() const { return labels_; }
  /// The kept records, of which there must be one.
  Batch finish();

 private:
  std::int32_t look_up(const Label& label);

  const Batch& batch_;
  std::vector<std::int32_t> rows_;
  std::vector<std::int32_t> keys_;
  std::vector<Label> labels_;
  std::vector<std::int32_t> successors_;
  HashIndex known_;
};

}  // namespace perfhost::steady
