#include "common/query/profile/identities.hpp"

#include "common/base/text.hpp"

namespace perfhost::profile {

Identities::Identities(const Binder& binder, std::size_t input,
                       const std::vector<std::string>& further) {
  const Schema schema = binder.schema(input);
  for (std::size_t i = 0; i < schema.size(); ++i) {
    const std::string& name = schema[i].name;
    if (binder.role(i, input) == ColumnRole::kernel || name == "source" || name == "scope" ||
        name == "event" || is_among(name, further)) {
      columns_.push_back({binder.read(name, nullptr, input), schema[i].type});
    }
  }
}

const std::vector<std::int32_t>& Identities::number(const Batch& batch) {
  const relational::KeyIds keys = index_.add(batch, columns_);
  numbers_.resize(batch.rows());
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    numbers_[row] = static_cast<std::int32_t>(keys.of_record(batch, row));
  }
  return numbers_;
}

}  // namespace perfhost::profile
