#include "common/query/profile/identities.hpp"

namespace perfhost::profile {

Identities::Identities(const Binder& binder, std::size_t input,
                       const std::vector<std::string>& further) {
  std::vector<std::string> names{"source",    "scope",     "event", "engine",    "op",
                                 "native_op", "name",      "impl",  "direction", "dtype",
                                 "src_dtype", "wei_dtype", "shape", "dst_dtype", "problem",
                                 "mds",       "attrs",     "aux"};
  names.insert(names.end(), further.begin(), further.end());
  for (const std::string& name : names) {
    const std::size_t column = binder.read_if_present(name, input);
    if (column != no_column) columns_.push_back(column);
  }
}

const std::vector<std::int32_t>& Identities::number(const Batch& batch) {
  numbers_.resize(batch.rows());
  if (!batch.all_per_kernel(columns_)) {
    for (std::size_t row = 0; row < batch.rows(); ++row) numbers_[row] = number_of(batch, row);
    return numbers_;
  }
  std::vector<std::int32_t> of_kernel(batch.kernels(), -1);
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    std::int32_t& known = of_kernel[batch.key(row)];
    if (known < 0) known = number_of(batch, row);
    numbers_[row] = known;
  }
  return numbers_;
}

std::int32_t Identities::number_of(const Batch& batch, std::size_t row) {
  key_.clear();
  for (const std::size_t column : columns_) {
    append_value(key_, batch[column].value(row));
    key_ += '\xFF';  // never part of UTF-8
  }
  return known_.try_emplace(key_, static_cast<std::int32_t>(known_.size())).first->second;
}

}  // namespace perfhost::profile
