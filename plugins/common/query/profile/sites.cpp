#include "common/query/profile/sites.hpp"

namespace perfhost::profile {
namespace {

std::vector<relational::KeyColumn> present(const Binder& binder, std::size_t input,
                                           const std::vector<std::string>& names) {
  const Schema schema = binder.schema(input);
  std::vector<relational::KeyColumn> columns;
  for (const std::string& name : names) {
    if (const auto found = find_column(schema, name))
      columns.push_back({binder.read(name, nullptr, input), schema[*found].type});
  }
  return columns;
}

}  // namespace

Sites::Sites(const Binder& binder, std::size_t input, const std::vector<std::string>& further)
    : part_columns_(present(binder, input, {"source", "scope"})),
      event_column_(binder.read_if_present("event", input)),
      stored_column_(binder.read_if_present("snapshot_row", input)) {
  std::vector<std::string> names{"source", "scope",     "op",    "native_op", "name",
                                 "impl",   "direction", "dtype", "module"};
  names.insert(names.end(), further.begin(), further.end());
  columns_ = present(binder, input, names);
}

Id* Sites::shared_layer(const Batch& batch, std::size_t row) {
  // The rules on creations need each of them, and a snapshot has been bounded before.
  const Value event = batch[event_column_].value(row);
  if ((!event.is_null() && event.text() != "exec") || !batch[stored_column_].is_null(row))
    return nullptr;
  const Id known = digests_.intern(relational::digest_of(batch, row, columns_));
  if (known == sites_.size()) {
    sites_.push_back({parts_.intern(relational::digest_of(batch, row, part_columns_))});
    variants_.resize(parts_.size());
    return nullptr;
  }
  Site& site = sites_[known];
  return ++variants_[site.part] > max_variants ? &site.shared_layer : nullptr;
}

}  // namespace perfhost::profile
