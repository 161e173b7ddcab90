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

relational::KeyIds Identities::number(const Batch& batch) {
  constexpr std::size_t prefetch_distance = 8;
  const auto [table, digests] = relational::digests_of(batch, columns_);
  relational::KeyIds numbers{table, std::vector<Id>(digests.size())};
  if (table == Table::kernels) {
    for (const std::int32_t kernel : relational::kernels_by_first_use(batch))
      numbers.ids[kernel] = index_.intern(digests[kernel]);
    return numbers;
  }
  for (std::size_t row = 0; row < digests.size(); ++row) {
    if (row + prefetch_distance < digests.size()) index_.prefetch(digests[row + prefetch_distance]);
    numbers.ids[row] = index_.intern(digests[row]);
  }
  return numbers;
}

}  // namespace perfhost::profile
