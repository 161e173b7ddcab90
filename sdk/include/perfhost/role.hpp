// Which columns tell kernels apart. They are what `@kernel` stands for in a pipeline.
//
// A parser's Kernel struct says: each of its columns counts, but for measurements, which are those
// that are floats or do not fold as `same`, and for the vocabulary's context columns. A column may
// state its role after its help:
//
//   column("sparsity", sparsity, "share of zeros", perfhost::ColumnRole::kernel);
//   column("request", request, "the request being served", perfhost::ColumnRole::other);
#pragma once

#include <perfhost/abi.h>

#include <algorithm>
#include <cstdint>
#include <perfhost/vocabulary.hpp>
#include <string_view>

namespace perfhost {

enum class ColumnRole : std::int32_t {
  unstated = PERFHOST_ROLE_UNSTATED,
  kernel = PERFHOST_ROLE_KERNEL,
  other = PERFHOST_ROLE_OTHER,
  context = PERFHOST_ROLE_CONTEXT,
};

namespace detail {

/// Beside the record's own: a kernel's sizes and work, and the names under which shipped parsers
/// give the rest of it, so that their CSV reads back as the same kernels.
inline constexpr std::string_view customary_kernel_columns[]{
    "m",   "n",     "k",   "macs",      "flops",         "bytes",   "problem",
    "mds", "attrs", "aux", "prop_kind", "native_engine", "variant", "compute_type"};

/// The role of a parser's column that states none.
inline ColumnRole default_role(const Field& field, bool is_in_kernel_struct) {
  const auto is_it = [&](const Term& term) { return term.name == field.name; };
  const bool is_candidate = is_in_kernel_struct || std::ranges::any_of(record_terms, is_it);
  const bool describes = field.fold == Fold::same && field.type != Type::real &&
                         field.name != "source" && field.name != "iterations";
  return (is_candidate && describes) || std::ranges::count(customary_kernel_columns, field.name) > 0
             ? ColumnRole::kernel
             : ColumnRole::other;
}

inline ColumnRole role_of(const perfhost_column& column) {
  const bool has_role = column.struct_size >= offsetof(perfhost_column, role) + sizeof column.role;
  return has_role ? ColumnRole{column.role} : ColumnRole::unstated;
}

}  // namespace detail
}  // namespace perfhost
