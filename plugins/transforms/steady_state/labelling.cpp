#include "labelling.hpp"

namespace perfhost::steady {

std::int32_t Labelling::look_up(const Label& label) {
  const auto [entry, is_new] = known_.try_emplace(label, static_cast<std::int32_t>(labels_.size()));
  if (is_new) {
    labels_.push_back(label);
    successors_.push_back(-1);
  }
  if (!keys_.empty()) successors_[keys_.back()] = entry->second;
  return entry->second;
}

Batch Labelling::finish() {
  std::vector<std::int32_t> old_keys;
  old_keys.reserve(labels_.size());
  for (const Label& label : labels_) old_keys.push_back(label.old_key);
  Batch kept(Keys(std::move(keys_)), labels_.size());
  for (std::size_t i = 0; i < batch_.width(); ++i) {
    const Column& column = batch_.column(i);
    if (batch_.table(i) == Table::kernels) {
      kept.set(i, take(column, old_keys), Table::kernels);
    } else {
      kept.set(i, rows_.size() == batch_.rows() ? column : take(column, rows_));
    }
  }
  return kept;
}

}  // namespace perfhost::steady
