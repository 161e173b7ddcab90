// Columns that depend on the other groups of the same scope and event.
#pragma once

#include <functional>
#include <perfhost/value.hpp>
#include <span>
#include <vector>

#include "groups.hpp"

namespace perfhost::aggregate {

/// A finished column.
using ValueOf = std::function<Value(Group)>;

/// The groups once all records are in.
struct GroupOrder {
  /// Groups are in the order first seen, or else by descending total_ms with ties in that order.
  GroupOrder(const Groups& groups, bool heaviest_first);

  std::vector<Group> order;
  std::vector<relational::KeyId> parts;  ///< as Groups::parts()
  std::size_t part_count;
};

/// Percent of the part's sum; null if that is 0.
ValueOf share_of(const ValueOf& column, const GroupOrder& layout);
/// Of the values so far that are not null.
ValueOf running_sum_of(const ValueOf& column, const GroupOrder& layout);
ValueOf running_mean_of(const ValueOf& column, const GroupOrder& layout);
/// `column` in the parts whose groups all have the same `source`, and null in the others.
ValueOf where_one_source(const ValueOf& column, const ValueOf& source, const GroupOrder& layout);

}  // namespace perfhost::aggregate
