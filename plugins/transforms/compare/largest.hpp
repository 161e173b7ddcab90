// The rows that people want first.
#pragma once

#include <cstddef>
#include <vector>

#include "rows.hpp"

namespace perfhost::compare {

/// A row for each value of Layer::group.
std::vector<Row> rolled_up(const Judgement& whole, const Rules& rules);

/// A row for each kernel, however often it runs. Where kernels of one kind went and others came, as
/// in fusion, they make one row.
std::vector<Row> kernel_rows(const Judgement& whole, const Rules& rules);

/// Sorts by the size of the change, and leaves `count` rows; 0 leaves all. Gives the others.
std::vector<Row> keep_largest(std::vector<Row>& rows, std::size_t count);

/// One row, whose `op` is `rest`, in place of these.
Row rest_row(const std::vector<Row>& rows);

}  // namespace perfhost::compare
