#include "pipeline/roles.hpp"

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/transform.hpp>

namespace perfhost::host {

ColumnRole ColumnRoles::of(const std::string& name) const {
  const auto found = roles_.find(name);
  return found != roles_.end() ? found->second : ColumnRole::other;
}

void ColumnRoles::merge(const std::string& name, ColumnRole role) {
  ColumnRole& known = roles_.try_emplace(name, role).first->second;
  if (role == ColumnRole::kernel || known == ColumnRole::context) known = role;
}

Names ColumnRoles::kernel_columns(const Schema& schema) const {
  const auto is_kernel = [&](const std::string& name) { return of(name) == ColumnRole::kernel; };
  return schema | ranges::views::transform(&Field::name) | ranges::views::filter(is_kernel) |
         ranges::to<Names>();
}

std::vector<ColumnRole> parser_roles(const Schema& columns, std::vector<ColumnRole> stated) {
  // The SDK of release 1 states no roles. It gives the Kernel struct's columns first, starting with
  // `library`, and then the Call's, starting with `time_ms`.
  const bool is_of_structs = find_column(columns, "library") == 0;
  const std::size_t kernel_width = is_of_structs ? find_column(columns, "time_ms").value_or(0) : 0;
  stated.resize(columns.size(), ColumnRole::unstated);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (stated[i] == ColumnRole::unstated)
      stated[i] = detail::default_role(columns[i], i < kernel_width);
  }
  return stated;
}

}  // namespace perfhost::host
