#include <fmt/format.h>

#include <perfhost/transform.hpp>

#include "common/base/scopes.hpp"
#include "common/present/readable.hpp"
#include "comparison.hpp"

namespace perfhost::compare {

class Compare {
 public:
  static constexpr About about{
      "compare", "Compares two runs layer by layer, and tells a change from noise",
      R"(Takes two inputs, `from = [before, after]`, each best behind a `steady_state`. Layers match
by operation, direction, shape and order; reorders count as one layer, since their number changes.
Each source and scope ends with a record whose `op` is `total`, weighted by calls. The columns of
`on` are added to the result.

Times are minima, which a busy machine disturbs least. A change counts if it exceeds both the
threshold and the noise, which comes from the gap between the minima of odd and even iterations.
One that exceeds only the threshold is `inconclusive`, as is any within the noise of a run whose
minima have not settled. With one sample per side the threshold alone decides.)"};

  struct Options {
    std::vector<std::string> on;
    double threshold_pct = 10;
    std::optional<double> total_threshold_pct;

    void declare(auto& option) {
      option("on", on,
             "columns that matching layers share; by default op, direction, and shape or name");
      option("threshold_pct", threshold_pct, "a smaller change is `same`");
      option("total_threshold_pct", total_threshold_pct, "the same for the total, if it differs");
    }
  };

  using Out = Row;

  Compare(const Options& options, Binder& binder)
      : stage_(binder.stage()),
        thresholds_{options.threshold_pct / 100,
                    options.total_threshold_pct.value_or(options.threshold_pct) / 100} {
    if (binder.input_count() != 2) throw Error("needs two inputs: from = [before, after]");
    if (!(thresholds_.layer >= 0))
      throw OptionError("threshold_pct", "threshold_pct must be 0 or more");
    if (!(thresholds_.total >= 0))
      throw OptionError("total_threshold_pct", "total_threshold_pct must be 0 or more");
    for (const std::size_t input : {0, 1}) {
      runs_.push_back({{binder, input, profile::Profiler::Samples::keep, options.on}});
      for (const std::string& name : options.on) {
        const std::size_t column = binder.read(name, "on", input);
        if (column == no_column) continue;
        runs_.back().on.push_back({column, ColumnBuilder(binder.schema(input)[column].type)});
      }
    }
    binder.add<Row>();
    if (runs_[0].on.size() + runs_[1].on.size() == 2 * options.on.size()) add_key_columns(binder);
  }

  void consume(const Batch& batch, std::size_t input) {
    Side& run = runs_[input];
    const auto& numbers = run.profiler.consume(batch);
    for (std::size_t row = 0; run.keys.size() < run.profiler.layers().size(); ++row) {
      if (numbers[row] != std::ssize(run.keys)) continue;
      std::string& key = run.keys.emplace_back();
      for (auto& [column, values] : run.on) {
        key += to_string(batch[column].value(row)) + '\xFF';
        values.append(batch[column].value(row));
      }
    }
  }

  void finish() {
    const std::vector<profile::Part> before = timed_parts(0);
    const std::vector<Match> parts = match_parts(before, timed_parts(1));
    for (KeyColumn& key : key_columns_) {
      for (const std::size_t side : {0, 1})
        key.values[side] = runs_[side].on[key.on].values.finish();
    }
    const KeyOf chosen_key = [&](const profile::Layer& layer, std::size_t side) {
      return runs_[side].keys[layer.number];
    };
    for (const Match& pair : parts) {
      const profile::Layer& first = pair.either();
      const std::string label =
          parts.size() > 1 ? fmt::format("{}: ", part_name(first.source, first.scope)) : "";
      const KeyOf key_of = runs_[0].on.empty() ? default_key(pair) : chosen_key;
      const std::vector<Row> rows = compare_parts(pair, key_of, thresholds_, label, stage_);
      for (std::size_t done = 0; done < rows.size(); done += rows_per_batch) {
        emit(std::span(rows).subspan(done, std::min(rows_per_batch, rows.size() - done)));
      }
    }
  }

 private:
  struct KeyValues {
    std::size_t column;
    ColumnBuilder values;  // a row for each layer
  };

  struct Side {
    profile::Profiler profiler;
    std::vector<KeyValues> on;
    std::vector<std::string> keys;  // each layer's values of `on`
  };

  // A column of `on` that Row lacks.
  struct KeyColumn {
    std::size_t on;
    std::size_t output;
    Type type;
    std::array<Column, 2> values;  // for each layer of each run
  };

  void add_key_columns(Binder& binder) {
    for (std::size_t i = 0; i < runs_[0].on.size(); ++i) {
      Field field = binder.schema(0)[runs_[0].on[i].column];
      if (find_column(binder.added(), field.name)) continue;
      if (const Type other = runs_[1].on[i].values.type(); other != field.type) {
        field.type = is_number(other) && is_number(field.type) ? Type::real : Type::text;
      }
      key_columns_.push_back({i, binder.add(field), field.type});
    }
  }

  void emit(std::span<const Row> rows) {
    Writer<Row> writer;
    for (const Row& row : rows) writer.add(row);
    Batch batch = writer.finish();
    for (const KeyColumn& key : key_columns_) {
      ColumnBuilder cells(key.type);
      for (const Row& row : rows) {
        const Column& values = key.values[row.after_calls ? 1 : 0];
        cells.append(row.layer != nullptr ? values.value(row.layer->number) : Value());
      }
      batch.set(key.output, cells.finish());
    }
    stage_.emit(batch);
  }

  // A gate that passed because there was nothing to compare would be worse than none.
  std::vector<profile::Part> timed_parts(std::size_t input) const {
    std::vector<profile::Part> parts = runs_[input].profiler.parts();
    if (parts.empty()) {
      throw Error(
          fmt::format("the {} input has no record with a time, so there is nothing to compare",
                      input == 0 ? "first" : "second"));
    }
    return parts;
  }

  Stage& stage_;
  Thresholds thresholds_;
  std::vector<Side> runs_;
  std::vector<KeyColumn> key_columns_;
};

}  // namespace perfhost::compare

PERFHOST_TRANSFORM(perfhost::compare::Compare)
