#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <perfhost/transform.hpp>

#include "common/query/relational/gather.hpp"
#include "common/query/relational/key_index.hpp"
#include "common/query/relational/names.hpp"

namespace perfhost {
namespace {

using relational::InputColumns;
using relational::KeyColumn;
using relational::KeyId;
using relational::no_key;
using relational::RowLocation;

/// An output column, and where in each input its values are.
struct Joined {
  Field field;
  std::size_t first = no_column;
  std::size_t second = no_column;  // beside `first`, it serves only records of the second alone
};

class Join {
 public:
  static constexpr About about{"join",
                               "Adds to each record the columns of its match in a second input", R"(
`from = ["results", "calls"]`, `on = ["shape", "m = M"]`, `take = ["calls", "logged_ms = time_ms"]`

The second input is a table to look up: a key that occurs twice in it is an error, so aggregate it
first. An int key matches a float of the same value. A key that holds a null matches nothing, as in
SQL, unless `match_nulls` is set.

A taken column replaces one of the same name, and is null where there is no match. Records keep the
order of the first input. Under `outer` the unmatched ones of the second follow, with only the `on`
and `take` columns set.

Both inputs are held in memory until they end.
)"};

  struct Options {
    std::vector<std::string> on;
    std::optional<std::vector<std::string>> take;
    std::string how = "left";
    bool match_nulls = false;
    std::optional<std::string> mark;
    bool report = true;
    void declare(auto& option) {
      option("on", on, "key columns; `a = b` if the first input calls one a and the second b")
          .required();
      option("take", take,
             "columns of the second input, or `new = name`; by default all that the first lacks");
      option("how", how,
             "unmatched records to keep: left (the first input's), inner (none), outer (all)")
          .choices({"left", "inner", "outer"});
      option("match_nulls", match_nulls, "let null equal null in keys");
      option("mark", mark,
             "a column to add, which says where a record is found: both, first or second");
      option("report", report, "count the unmatched records of both inputs in a note");
    }
  };

  Join(const Options& options, Binder& binder) : options_(options), stage_(binder.stage()) {
    if (binder.input_count() != 2) {
      throw Error(fmt::format(R"(needs two inputs, not {}; write from = ["first", "second"])",
                              binder.input_count()));
    }
    names_ = {binder.input_name(0), binder.input_name(1)};
    const InputColumns first(binder, 0);
    const InputColumns second(binder, 1);
    for (std::size_t i = 0; i < first.schema().size(); ++i) columns_.push_back({first[i], i});
    bind_keys(first, second);
    bind_taken(binder, first, second);
    for (const Joined& column : columns_) {
      const bool is_taken = column.first == no_column;
      binder.add_from(column.field, is_taken ? column.second : column.first, is_taken ? 1 : 0);
    }
    if (!options.mark) return;
    const auto namesake = find_column(binder.added(), *options.mark);
    if (namesake &&
        (*namesake >= first.schema().size() || binder.role(*namesake) != ColumnRole::context)) {
      throw OptionError("mark", fmt::format("{} is a column already; choose another name",
                                            in_quotes(*options.mark)));
    }
    binder.add({*options.mark, Type::text, Fold::same,
                "where the record is found: both, first or second"});
  }

  void consume(const Batch& batch, std::size_t input) {
    if (input == 1) index(batch);
    batches_[input].push_back(batch);
  }

  void finish() {
    matched_.resize(places_.size());
    for (Batch& batch : batches_[0]) emit_first(std::exchange(batch, Batch()));
    std::vector<RowLocation> alone = std::move(keyless_);
    for (KeyId key = 0; key < places_.size(); ++key) {
      if (!matched_[key] && places_[key].batch != RowLocation::nowhere)
        alone.push_back(places_[key]);
    }
    std::ranges::sort(alone);
    for (std::size_t at = 0; options_.how == "outer" && at < alone.size(); at += rows_per_batch) {
      emit_second(std::span(alone).subspan(at, std::min(rows_per_batch, alone.size() - at)));
    }
    if (!options_.report || first_alone_ + alone.size() == 0) return;
    stage_.note(fmt::format("no match for {} of {} records of {}, and for {} of {} of {}",
                            first_alone_, rows_[0], in_quotes(names_[0]), alone.size(), rows_[1],
                            in_quotes(names_[1])));
  }

 private:
  void bind_keys(const InputColumns& first, const InputColumns& second) {
    if (options_.on.empty()) throw OptionError("on", "name at least one key column");
    for (const std::string& key : options_.on) {
      const auto right = second.find_renamed(key, "on");
      if (!right) continue;
      const auto left = first.find(right->name + (key.ends_with('?') ? "?" : ""), "on");
      if (!left) continue;
      Type type = first[*left].type;
      if (const Type other = second[right->column].type; other != type) {
        if (!is_number(type) || !is_number(other)) {
          throw OptionError(
              "on", fmt::format("{} is {} in {} but {} in {}; convert one with derive",
                                in_quotes(key), name_of(type), in_quotes(names_[0]), name_of(other),
                                in_quotes(names_[1])));
        }
        type = Type::real;
      }
      keys_[0].push_back({first.read(*left), type});
      keys_[1].push_back({second.read(right->column), type});
      key_names_.push_back(second[right->column].name);
      if (options_.how != "outer") continue;
      columns_[*left].second = right->column;
      columns_[*left].field.type = type;
    }
  }

  void bind_taken(const Binder& binder, const InputColumns& first, const InputColumns& second) {
    const auto is_in = [](const std::vector<KeyColumn>& keys, std::size_t column) {
      return std::ranges::count(keys, column, &KeyColumn::column) > 0;
    };
    if (!options_.take) {
      for (std::size_t i = 0; i < second.schema().size(); ++i) {
        // The host lets a context column of the first input give way.
        const auto namesake = find_column(first.schema(), second[i].name);
        const bool is_lacking = !namesake || (binder.role(*namesake, 0) == ColumnRole::context &&
                                              binder.role(i, 1) != ColumnRole::context);
        if (!is_lacking || is_in(keys_[1], i)) continue;
        columns_.push_back({second[i], no_column, i});
      }
      if (columns_.size() == first.schema().size() && options_.how == "left" && !options_.mark) {
        stage_.warn(
            "takes nothing, since the first input has every column of the second; name "
            "those to overwrite in `take`");
      }
      return;
    }
    for (const std::string& entry : *options_.take) {
      const auto taken = second.find_renamed(entry, "take");
      if (!taken) continue;
      Joined joined{second[taken->column], no_column, taken->column};
      joined.field.name = taken->name;
      const auto namesake = std::ranges::find_if(
          columns_, [&](const Joined& column) { return column.field.name == taken->name; });
      if (namesake == columns_.end()) {
        columns_.push_back(joined);
      } else if (!is_in(keys_[0], namesake->first) || !is_in(keys_[1], taken->column)) {
        *namesake = joined;
      }
    }
  }

  /// Notes where each key of the second input is. A key that cannot match is nowhere.
  void index(const Batch& batch) {
    const relational::KeyIds keys = index_.add(batch, keys_[1]);
    places_.resize(index_.size());
    for (std::uint32_t row = 0; row < batch.rows(); ++row) {
      const RowLocation place{static_cast<std::uint32_t>(batches_[1].size()), row};
      const auto is_null = [&](const KeyColumn& key) { return batch[key.column].is_null(row); };
      if (!options_.match_nulls && std::ranges::any_of(keys_[1], is_null)) {
        keyless_.push_back(place);
        continue;
      }
      RowLocation& known = places_[keys.of_record(batch, row)];
      if (known.batch != RowLocation::nowhere) refuse_repeat(batch, row);
      known = place;
    }
    rows_[1] += batch.rows();
  }

  [[noreturn]] void refuse_repeat(const Batch& batch, std::size_t row) const {
    std::string key;
    for (std::size_t i = 0; i < key_names_.size(); ++i) {
      const Value value = batch[keys_[1][i].column].value(row);
      key += fmt::format("{}{} = {}", i > 0 ? ", " : "", printable(key_names_[i]),
                         value.is_null() ? "null" : in_quotes(to_string(value)));
    }
    throw Error(
        fmt::format("the key {} is repeated in {}; aggregate that input, or add a column to `on`",
                    key, in_quotes(names_[1])));
  }

  /// Keys in the kernels table are looked up once per kernel, and what they bring stays there.
  void emit_first(const Batch& batch) {
    const relational::KeyIds keys = index_.find(batch, keys_[0]);
    const auto place_of = [&](KeyId key) { return key == no_key ? RowLocation() : places_[key]; };
    const auto has_match = [&](std::size_t row) {
      return place_of(keys.of_record(batch, row)).batch != RowLocation::nowhere;
    };
    std::vector<RowLocation> matches;
    ColumnBuilder marks(Type::text);
    for (const KeyId key : keys.ids) {
      const bool found = matches.emplace_back(place_of(key)).batch != RowLocation::nowhere;
      if (found) matched_[key] = true;
      if (options_.mark) marks.append_text(found ? "both" : "first");
    }
    rows_[0] += batch.rows();
    for (std::size_t row = 0; row < batch.rows(); ++row) first_alone_ += has_match(row) ? 0 : 1;

    Batch joined = batch.without_columns();
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const auto& [field, first, second] = columns_[i];
      if (!stage_.is_wanted(i)) continue;
      if (first != no_column) {
        joined.set(i, relational::converted(batch.column(first), field.type), batch.table(first));
      } else {
        joined.set(i, relational::gather(batches_[1], matches, second, field.type), keys.table);
      }
    }
    if (options_.mark) joined.set(columns_.size(), marks.finish(), keys.table);
    stage_.emit(options_.how == "inner" ? joined.filter(has_match) : joined);
  }

  void emit_second(std::span<const RowLocation> places) const {
    Batch joined(places.size());
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const Joined& column = columns_[i];
      if (column.second == no_column || !stage_.is_wanted(i)) continue;
      joined.set(i, relational::gather(batches_[1], places, column.second, column.field.type));
    }
    if (options_.mark) {
      joined.set(columns_.size(), repeat(Value(std::string_view("second")), places.size()));
    }
    stage_.emit(joined);
  }

  const Options& options_;
  Stage& stage_;
  std::array<std::string, 2> names_;
  std::array<std::vector<KeyColumn>, 2> keys_;
  std::vector<std::string> key_names_;  // in the second input
  std::vector<Joined> columns_;

  std::array<std::vector<Batch>, 2> batches_;
  relational::KeyIndex index_;  // of the second input, as are the next three
  std::vector<RowLocation> places_;
  std::vector<bool> matched_;
  std::vector<RowLocation> keyless_;
  std::array<std::size_t, 2> rows_{};
  std::size_t first_alone_ = 0;
};

}  // namespace
}  // namespace perfhost

PERFHOST_TRANSFORM(perfhost::Join)
