#include <fmt/format.h>

#include <algorithm>
#include <perfhost/transform.hpp>

#include "common/query/relational/names.hpp"

namespace perfhost {
namespace {

using relational::Renamed;

/// Works through the entries of `columns`.
class Selection {
 public:
  explicit Selection(const relational::InputColumns& input)
      : input_(input), mentioned_(input.schema().size()) {}

  void add(std::string_view entry) {
    const bool is_column = find_column(input_.schema(), entry).has_value();
    const bool drops = !is_column && consume(entry, "-");
    only_drops_ = only_drops_ && drops;
    if (!is_column && !drops && entry == "*") {
      rest_at_ = rest_at_.value_or(std::ssize(chosen_));
      return;
    }
    for (const Renamed& column : meant_by(entry)) {
      mentioned_[column.column] = true;
      if (!drops) keep(column);
    }
  }

  std::vector<Renamed> finish() && {
    std::vector<Renamed> rest;
    for (std::size_t column = 0; column < mentioned_.size() && (rest_at_ || only_drops_);
         ++column) {
      const std::string& name = input_[column].name;
      if (mentioned_[column] || std::ranges::count(chosen_, name, &Renamed::name) > 0) continue;
      rest.push_back({name, column});
    }
    chosen_.insert(chosen_.begin() + rest_at_.value_or(0), rest.begin(), rest.end());
    return std::move(chosen_);
  }

 private:
  std::vector<Renamed> meant_by(std::string_view entry) const {
    if (entry.ends_with('*') && !find_column(input_.schema(), entry)) return by_prefix(entry);
    const auto column = input_.find_renamed(entry, "columns");
    return column ? std::vector{*column} : std::vector<Renamed>();
  }

  /// `old*`, or `new* = old*`.
  std::vector<Renamed> by_prefix(std::string_view entry) const {
    std::string new_prefix(entry);
    if (contains(entry, "=")) {
      const auto renaming = relational::split_assignment(entry, "columns", "new_* = old_*");
      new_prefix = renaming.name;
      entry = renaming.value;
    }
    if (!new_prefix.ends_with('*')) {
      throw OptionError("columns", fmt::format("{} renames several columns, so it must end with *",
                                               in_quotes(new_prefix)));
    }
    new_prefix.pop_back();
    entry.remove_suffix(1);
    std::vector<Renamed> columns;
    for (std::size_t column = 0; column < mentioned_.size(); ++column) {
      std::string_view name = input_[column].name;
      if (consume(name, entry)) columns.push_back({new_prefix + std::string(name), column});
    }
    return columns;
  }

  void keep(const Renamed& column) {
    const auto namesake = std::ranges::find(chosen_, column.name, &Renamed::name);
    if (namesake == chosen_.end()) {
      chosen_.push_back(column);
    } else if (namesake->column != column.column) {
      throw OptionError("columns",
                        fmt::format("two columns would be named {}", in_quotes(column.name)));
    }
  }

  const relational::InputColumns& input_;
  std::vector<Renamed> chosen_;
  std::vector<bool> mentioned_;
  std::optional<std::ptrdiff_t> rest_at_;  // where `*` stands among the chosen
  bool only_drops_ = true;
};

class Select {
 public:
  static constexpr About about{"select", "Chooses, orders and renames columns", R"(
`columns = ["op", "ms = total_ms", "flops?", "*", "-line"]`

- `name` keeps a column, and `new = name` renames it. One that is listed twice is kept once.
- `name?` keeps it only if the input has it.
- `arg_*` keeps the columns that start so, if any, and `new_* = arg_*` changes that start.
- `*` stands for every column that the list does not name.
- `-name` drops a column. A list of nothing but these keeps all the others.
)"};

  struct Options {
    std::vector<std::string> columns;
    void declare(auto& option) { option("columns", columns, "the columns, in order").required(); }
  };

  Select(const Options& options, Binder& binder) : stage_(binder.stage()) {
    if (options.columns.empty()) throw OptionError("columns", "name at least one column");
    const relational::InputColumns input(binder);
    Selection selection(input);
    for (const std::string& entry : options.columns) selection.add(entry);
    for (const auto& [name, column] : std::move(selection).finish()) {
      Field field = input[column];
      field.name = name;
      binder.add_from(field, column);
      columns_.push_back(column);
    }
  }

  void consume(const Batch& batch) { stage_.emit(batch.select(columns_)); }

 private:
  Stage& stage_;
  std::vector<std::size_t> columns_;
};

}  // namespace
}  // namespace perfhost

PERFHOST_TRANSFORM(perfhost::Select)
