// The records that a pipeline passes on when its sinks do not run: to a pipeline that includes it,
// or to the program that called it. They are what it would write as CSV.
#pragma once

#include <cstddef>
#include <optional>
#include <tuple>

#include "pipeline/wiring.hpp"

namespace perfhost::host {

/// The stage with the lowest rank has the result: the first csv_sink, else the first sink.
inline auto result_rank(const WiredStage& stage) {
  return std::tuple(!stage.is_sink(), stage.use != "csv_sink", stage.order);
}

/// A stage that gives the columns that the sink would write, and whose errors name the sink.
/// Nothing if it would write all of them.
inline std::optional<WiredStage> selection_of(const WiredStage& sink, Catalog& catalog) {
  // For other sinks, `columns` may mean something else.
  const bool writes_table = is_among(sink.use, {"csv_sink", "json_sink", "sqlite_sink",
                                                "table_sink", "markdown_sink", "xlsx_sink"});
  const auto columns = sink.options.find("columns");
  if (!writes_table || columns == sink.options.end() || columns->second.items.empty())
    return std::nullopt;
  WiredStage selection = sink;
  selection.plugin = &catalog.get("select");
  selection.options = {*columns};
  return selection;
}

}  // namespace perfhost::host
