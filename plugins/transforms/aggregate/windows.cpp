#include "windows.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>

#include "common/query/relational/order.hpp"

namespace perfhost::aggregate {
namespace {

ValueOf running(const ValueOf& column, const GroupOrder& layout, bool as_mean) {
  struct RunningTotal {
    double count = 0;
    double sum = 0;
    double mean = 0;  // updated in steps, as oneDNN's converter does: the two must round alike

    void add(double value) {
      sum += value;
      mean += (value - mean) / ++count;
    }
  };
  std::vector<RunningTotal> runs(layout.part_count);
  auto results = std::make_shared<std::vector<std::optional<double>>>(layout.order.size());
  for (const Group group : layout.order) {
    RunningTotal& run = runs[layout.parts[group]];
    if (const Value value = column(group); !value.is_null()) run.add(value.real());
    if (run.count > 0) (*results)[group] = as_mean ? run.mean : run.sum;
  }
  return [results](Group group) { return Value((*results)[group]); };
}

}  // namespace

GroupOrder::GroupOrder(const Groups& groups, bool heaviest_first)
    : order(groups.size()),
      parts(groups.parts()),
      part_count(parts.empty() ? 0 : std::ranges::max(parts) + 1) {
  std::iota(order.begin(), order.end(), 0);
  if (!heaviest_first) return;
  std::ranges::stable_sort(order, std::greater(), [&](Group group) {
    const Value total = groups.times().total_ms(group);
    return total.is_null() ? 0 : relational::ordinal(total.real());
  });
}

ValueOf share_of(const ValueOf& column, const GroupOrder& layout) {
  std::vector<double> sums(layout.part_count);
  for (Group group = 0; group < layout.parts.size(); ++group) {
    if (const Value value = column(group); !value.is_null())
      sums[layout.parts[group]] += value.real();
  }
  return [column, sums, &layout](Group group) {
    const Value value = column(group);
    const double sum = sums[layout.parts[group]];
    return value.is_null() || sum == 0 ? Value() : Value(value.real() / sum * 100);
  };
}

ValueOf running_sum_of(const ValueOf& column, const GroupOrder& layout) {
  return running(column, layout, false);
}

ValueOf running_mean_of(const ValueOf& column, const GroupOrder& layout) {
  return running(column, layout, true);
}

ValueOf where_one_source(const ValueOf& column, const ValueOf& source, const GroupOrder& layout) {
  std::vector<std::optional<Value>> sources(layout.part_count);
  for (Group group = 0; group < layout.parts.size(); ++group) {
    std::optional<Value>& common = sources[layout.parts[group]];
    const Value own = source(group);
    common = common.value_or(own) == own ? own : Value();
  }
  return [column, sources, &layout](Group group) {
    return sources[layout.parts[group]]->is_null() ? Value() : column(group);
  };
}

}  // namespace perfhost::aggregate
