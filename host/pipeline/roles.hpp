// What a stage's columns say about a record: see perfhost_column.role.
#pragma once

#include <map>
#include <perfhost/role.hpp>
#include <span>
#include <string>
#include <vector>

#include "support/wording.hpp"

namespace perfhost::host {

/// In a list option, this stands for the input's columns that tell kernels apart.
inline constexpr std::string_view kernel_shorthand = "@kernel";

/// By the column's name. One that is not there has the role `other`.
class ColumnRoles {
 public:
  ColumnRole of(const std::string& name) const;
  void set(const std::string& name, ColumnRole role) { roles_[name] = role; }
  /// For a column that several parsers or inputs give: the role that says most about it holds.
  void merge(const std::string& name, ColumnRole role);

  /// The columns of `schema` that tell kernels apart.
  Names kernel_columns(const Schema& schema) const;

 private:
  std::map<std::string, ColumnRole> roles_;
};

/// The roles of a parser's columns, with a default for each that it left unstated.
std::vector<ColumnRole> parser_roles(const Schema& columns, std::vector<ColumnRole> stated);

}  // namespace perfhost::host
