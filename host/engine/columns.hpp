// What the engine does to batches between stages.
#pragma once

#include <cstddef>
#include <perfhost/batch.hpp>
#include <span>
#include <vector>

namespace perfhost::host {

/// Puts column i of `batch` at `places[i]` of `schema`, converted to the type there. One
/// whose place is `no_column` is left out.
Batch rearrange(const Batch& batch, std::span<const std::size_t> places, const Schema& schema);

/// The batch with nulls in place of the columns that are not marked.
Batch keep_columns(const Batch& batch, const std::vector<bool>& marked);

/// Gives the nulls of a batch's column the values of `column`, which is of `table`.
void fill_nulls(Batch& batch, std::size_t index, const Column& column, Table table, Type type);
/// Gives them all one value.
void fill_nulls(Batch& batch, std::size_t index, const Value& value);

}  // namespace perfhost::host
