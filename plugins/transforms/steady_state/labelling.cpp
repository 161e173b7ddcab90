#include "labelling.hpp"

#include <algorithm>
#include <perfhost/hash.hpp>
#include <ranges>
#include <utility>

namespace perfhost::steady {

std::int32_t Labelling::look_up(const Label& label) {
  const std::uint64_t hash = mix(mix(label.identity, label.old_key),
                                 (label.position * 4LL) + static_cast<int>(label.phase));
  Id id = known_.find(hash, [&](Id known) { return labels_[known] == label; });
  if (id == no_id) {
    id = known_.add(hash);
    labels_.push_back(label);
    successors_.push_back(-1);
  }
  const auto key = static_cast<std::int32_t>(id);
  if (!keys_.empty()) successors_[keys_.back()] = key;
  return key;
}

Batch Labelling::finish() {
  std::vector<std::int32_t> old_keys;
  old_keys.reserve(labels_.size());
  for (const Label& label : labels_) old_keys.push_back(label.old_key);
  const bool are_same =
      std::ranges::equal(old_keys, std::views::iota(std::size_t{0}, batch_.kernels()),
                         [](auto a, auto b) { return std::cmp_equal(a, b); });
  Batch kept(Keys(std::move(keys_)), labels_.size());
  for (std::size_t i = 0; i < batch_.width(); ++i) {
    const Column& column = batch_.column(i);
    if (batch_.table(i) == Table::kernels) {
      kept.set(i, are_same ? column : take(column, old_keys), Table::kernels);
    } else {
      kept.set(i, rows_.size() == batch_.rows() ? column : take(column, rows_));
    }
  }
  return kept;
}

}  // namespace perfhost::steady
