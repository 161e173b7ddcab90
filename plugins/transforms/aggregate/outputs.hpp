// The columns that an aggregate gives, settled at bind.
#pragma once

#include <cstddef>
#include <functional>
#include <perfhost/binder.hpp>
#include <string>
#include <vector>

#include "groups.hpp"
#include "windows.hpp"

namespace perfhost::aggregate {

/// The column that the partial phase adds, and the merge phase reads.

/// What every aggregate has besides the columns of its input.
struct AddedColumns {
  double total_ms, min_ms, max_ms, share_pct;
  std::int64_t untimed_calls;

  void declare(auto& column) {
    column("total_ms", total_ms);
    column("min_ms", min_ms);
    column("max_ms", max_ms);
    column("share_pct", share_pct);
    column("untimed_calls", untimed_calls, "those of the calls that have no time", Fold::sum);
  }
};

struct OutputColumn {
  Field field;
  /// Called once all records are in.
  std::function<ValueOf(const GroupOrder&)> finish;
  std::vector<Measure*> needs = {};
  std::size_t from = no_column;  ///< an input column that is read only if this one is wanted
};

/// For a column that needs nothing of the other groups.
inline std::function<ValueOf(const GroupOrder&)> at_once(const ValueOf& column) {
  return [column](const GroupOrder& /*unused*/) { return column; };
}

struct Outputs {
  std::vector<OutputColumn> columns;
  bool heaviest_first = false;
};

/// Adds the measures that the outputs need to `groups`, all inactive. `input` is the schema of the
/// records, and `definitions` the option `columns`.
Outputs plan_outputs(const Binder& binder, const Schema& input,
                     const std::vector<std::string>& definitions, Groups& groups);

}  // namespace perfhost::aggregate
