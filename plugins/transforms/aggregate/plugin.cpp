#include <fmt/format.h>

#include <algorithm>
#include <perfhost/transform.hpp>

#include "common/base/phase.hpp"
#include "common/base/text.hpp"
#include "common/query/expression/source.hpp"
#include "groups.hpp"
#include "outputs.hpp"

namespace perfhost::aggregate {
namespace {

constexpr const char* details = R"md(
`by = ["op", "shape"]`, `columns = ["p99_ms = percentile(time_ms, 99)"]`

A group is the records that agree in the `by` columns, `scope` and `event`; null is a value like any
other. Groups leave in the order in which they first appear, and memory grows with their number.

A group is again a record, and can be aggregated again. `calls` is the sum, and `time_ms` the mean
over the timed calls. Every other column folds as it declares: to a sum (`lost_ms`), to a mean over
all calls (`flops`, so that `flops * calls` stays the total of what is known), to a mean over time
(`gflops`), to an extreme, or to its value if that is the same throughout and else to null.
`iterations` is null where a scope has several sources, unless `source` is among the `by` columns.

Each entry of `columns` is `name = function(expression)`, and replaces a column of that name.

- `sum(x)` adds over records, as in SQL; the work of all calls is `sum(flops * calls)`.
- `count()` counts records, and `count(x)` those where x is not null.
- `min(x)`, `max(x)`, `first(x)` and `last(x)` choose among the values that are not null.
- `same(x)` is x if that is the same throughout, else null.
- `heaviest(x)` is the text that has most of the group's time.
- `mean(x)` and `stddev(x)` are weighted by `calls`. The deviation is that of a sample.
- `median(x)` and `percentile(x, 99)` are weighted by `calls`, and interpolate between the two
  nearest ranks. The value at each rank is known to within 0.8%.
- `per_iteration()` is the group's time in one iteration, without calls that belong to none. Over
  the ranks of a job it is the mean of one rank, and over other sources null unless `source` is a key.
- `share(column)` is an output column as a percentage of its sum in the scope and event.
- `running_sum(column)` and `running_mean(column)` are of an output column, over the groups of the
  scope and event so far. With either, groups leave by descending `total_ms`.

To spread the work, run `phase = "partial"` on each part of the records, and `phase = "merge"` with
the same options on all the results, in order. It gives what `whole` does, but for rounding in the
last digits of times, rates and deviations. Both phases must be of the same build of perfhost.
)md";

class Aggregate {
 public:
  static constexpr About about{"aggregate", "Merges the records of each group into one", details};

  struct Options {
    std::vector<std::string> by;
    std::vector<std::string> columns;
    std::string for_filter;
    std::string phase = "whole";
    void declare(auto& option) {
      option("by", by, "columns to group by; with none, each scope and event is one group");
      option("columns", columns, "further outputs, each `name = function(expression)`");
      option("for_filter", for_filter,
             "a condition that a later `filter` tests; the columns that it reads join `by` if they "
             "would be null in a group that differs in them");
      option("phase", phase, "which part of a distributed aggregation this is")
          .choices({"whole", "partial", "merge"});
    }
  };

  using Out = AddedColumns;

  static std::vector<std::string> keys_of(const Options& options, const Schema& input) {
    std::vector<std::string> keys = options.by;
    for (const std::string& name : expression::Source{options.for_filter, "for_filter"}.names()) {
      const auto column = find_column(input, name);
      if (column && input[*column].fold == Fold::same && !is_among(name, keys))
        keys.push_back(name);
    }
    return keys;
  }

  Aggregate(const Options& options, Binder& binder)
      : stage_(binder.stage()), groups_(binder, keys_of(options, binder.schema())) {
    const Schema input = binder.schema();
    if (options.phase == "merge") state_column_ = read_states(binder);
    outputs_ = plan_outputs(binder, input, options.columns, groups_);
    if (options.phase == "partial") outputs_ = partial_outputs(binder, input);
    if (options.phase != "whole") groups_.activate_all();
    for (const OutputColumn& column : outputs_.columns) {
      binder.add_from(column.field, column.from, column.from == no_column ? no_column : 0);
    }
  }

  void consume(const Batch& batch) {
    if (groups_.size() == 0) activate_wanted();
    state_column_ == no_column ? groups_.add(batch) : groups_.merge(batch, state_column_);
  }

  void finish() {
    if (const std::int64_t untimed = groups_.times().untimed_among_timed(); untimed > 0) {
      stage_.note(
          fmt::format("calls with no time are counted in groups whose times leave them out: {}",
                      untimed),
          "untimed");
    }
    const GroupOrder layout(groups_, outputs_.heaviest_first);
    std::vector<ValueOf> columns(outputs_.columns.size());
    std::vector<std::size_t> wanted;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (stage_.is_wanted(i)) columns[wanted.emplace_back(i)] = outputs_.columns[i].finish(layout);
    }
    for (std::span<const Group> rest = layout.order; !rest.empty();) {
      const auto groups = rest.first(std::min(rows_per_batch, rest.size()));
      rest = rest.subspan(groups.size());
      std::vector<Column> cells(columns.size());
      stage_.tasks().for_each(wanted.size(), [&](std::size_t index) {
        const std::size_t i = wanted[index];
        cells[i] = column_of(groups, columns[i], outputs_.columns[i].field.type);
      });
      stage_.emit(Batch(groups.size(), std::move(cells)));
    }
  }

 private:
  [[gnu::flatten]] static Column column_of(std::span<const Group> groups, const ValueOf& value_of,
                                           Type type) {
    ColumnBuilder cells(type);
    cells.reserve(groups.size());
    for (const Group group : groups) cells.append(value_of(group));
    return cells.finish();
  }

  /// The state, and the input's columns, from which the merge learns their types and folds.
  Outputs partial_outputs(const Binder& binder, const Schema& input) {
    const auto state = [this](Group group) { return Value(state_text_ = groups_.state(group)); };
    Outputs partial;
    partial.columns.push_back(
        {{state_name, Type::text, Fold::same, "the group's state, for the merge"}, at_once(state)});
    for (const Field& field : input) {
      binder.read(field.name);
      partial.columns.push_back({field, at_once([](Group /*unused*/) { return Value(); })});
    }
    // The whole's outputs start with the keys.
    const auto& keys = groups_.key_columns();
    for (std::size_t i = 0; i < keys.size(); ++i)
      partial.columns[keys[i].column + 1] = outputs_.columns[i];
    return partial;
  }

  void activate_wanted() {
    for (std::size_t i = 0; i < outputs_.columns.size(); ++i) {
      if (!stage_.is_wanted(i)) continue;
      for (Measure* measure : outputs_.columns[i].needs) measure->is_active = true;
    }
  }

  Stage& stage_;
  Groups groups_;
  Outputs outputs_;
  std::size_t state_column_ = no_column;  // of the input, when merging
  std::string state_text_;
};

}  // namespace
}  // namespace perfhost::aggregate

PERFHOST_TRANSFORM(perfhost::aggregate::Aggregate)
