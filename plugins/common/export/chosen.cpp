#include "common/export/chosen.hpp"

#include <algorithm>
#include <set>

namespace perfhost::exporting {

std::vector<Chosen> choose_columns(const Binder& binder, const std::vector<std::string>& names,
                                   std::size_t input, const char* option) {
  const Schema schema = binder.schema(input);
  std::vector<Chosen> chosen;
  std::set<std::size_t> seen;
  const auto choose = [&](std::string name) {
    if (!find_column(schema, name)) {
      const bool optional = name.ends_with('?');
      if (optional) name.pop_back();
      if (name.size() > 2 && name.front() == '`' && name.back() == '`') {
        name = name.substr(1, name.size() - 2);
      }
      if (optional && !find_column(schema, name)) return;
    }
    const std::size_t index = binder.read(name, option, input);
    if (index != no_column && seen.insert(index).second) chosen.push_back({schema[index], index});
  };
  for (const std::string& name : names) choose(name);
  if (names.empty()) {
    for (const Field& field : schema) choose(field.name);
  }
  if (chosen.empty() &&
      std::ranges::all_of(names, [](auto& name) { return name.ends_with('?'); })) {
    binder.error("the input has none of these columns, so there is nothing to write", option);
  }
  return chosen;
}

}  // namespace perfhost::exporting
