#include "common/present/chosen.hpp"

#include <algorithm>
#include <set>

#include "common/query/relational/names.hpp"

namespace perfhost::present {

std::vector<Chosen> choose_columns(const Binder& binder, const std::vector<std::string>& names,
                                   std::size_t input, const char* option) {
  const relational::InputColumns columns(binder, input);
  std::vector<Chosen> chosen;
  std::set<std::size_t> seen;
  const auto choose = [&](std::string_view name) {
    const auto index = columns.find(name, option);
    if (index && seen.insert(*index).second)
      chosen.push_back({columns[*index], columns.read(*index)});
  };
  for (const std::string& name : names) choose(name);
  if (names.empty()) {
    for (const Field& field : columns.schema()) choose(field.name);
  }
  if (chosen.empty() &&
      std::ranges::all_of(names, [](auto& name) { return name.ends_with('?'); })) {
    binder.error("the input has none of these columns, so there is nothing to write", option);
  }
  return chosen;
}

}  // namespace perfhost::present
