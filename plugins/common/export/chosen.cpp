#include "common/export/chosen.hpp"

#include <set>

namespace perfhost::exporting {

std::vector<Chosen> choose_columns(const Binder& binder, const std::vector<std::string>& names,
                                   std::size_t input, const char* option) {
  const Schema schema = binder.schema(input);
  std::vector<Chosen> chosen;
  std::set<std::size_t> seen;
  const auto choose = [&](const std::string& name) {
    const std::size_t index = binder.read(name, option, input);
    if (index != no_column && seen.insert(index).second) chosen.push_back({schema[index], index});
  };
  for (const std::string& name : names) choose(name);
  if (names.empty()) {
    for (const Field& field : schema) choose(field.name);
  }
  return chosen;
}

}  // namespace perfhost::exporting
