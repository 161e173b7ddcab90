#include "outputs.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <perfhost/vocabulary.hpp>

#include "common/query/relational/names.hpp"
#include "per_iteration.hpp"

namespace perfhost::aggregate {
namespace {

using expression::Expression;
using expression::Invocation;
using expression::Source;

/// A function of the values of a group.
struct Statistic {
  std::string_view name;
  Fold fold;
  bool needs_numbers;
  std::optional<Type> type;  // none for that of the argument
  AccumulatorPtr (*make)(Type argument, double fraction);
};

constexpr Statistic statistics[]{
    {"count", Fold::sum, false, Type::integer, [](Type, double) { return count_of_values(); }},
    {"sum", Fold::sum, true, {}, [](Type type, double) { return sum_of(type); }},
    {"mean", Fold::mean, true, Type::real, [](Type, double) { return mean_of_known(); }},
    {"min", Fold::min, false, {}, [](Type type, double) { return choice_of(Choice::min, type); }},
    {"max", Fold::max, false, {}, [](Type type, double) { return choice_of(Choice::max, type); }},
    {"first",
     Fold::same,
     false,
     {},
     [](Type type, double) { return choice_of(Choice::first, type); }},
    {"last",
     Fold::same,
     false,
     {},
     [](Type type, double) { return choice_of(Choice::last, type); }},
    {"same",
     Fold::same,
     false,
     {},
     [](Type type, double) { return choice_of(Choice::same, type); }},
    {"stddev", Fold::same, true, Type::real, [](Type, double) { return standard_deviation(); }},
    {"median", Fold::same, true, Type::real, [](Type, double) { return quantile(0.5); }},
    {"percentile", Fold::same, true, Type::real,
     [](Type, double fraction) { return quantile(fraction); }},
};

/// A function of an output column, over the groups of a scope and event.
struct Window {
  std::string_view name;
  Fold fold;
  bool is_running;
  ValueOf (*over)(const ValueOf&, const GroupOrder&);
};

constexpr Window share_window{"share", Fold::sum, false, share_of};
constexpr Window windows[]{
    share_window,
    {"running_sum", Fold::same, true, running_sum_of},
    {"running_mean", Fold::same, true, running_mean_of},
};

OutputColumn over_window(Field field, const Window& window, const OutputColumn& column) {
  return {std::move(field),
          [&window, finish = column.finish](const GroupOrder& layout) {
            return window.over(finish(layout), layout);
          },
          column.needs};
}

void check_arguments(const Source& source, const Invocation& call, std::size_t expected) {
  if (call.arguments.size() == expected) return;
  source.fail(call.name,
              fmt::format("'{}' takes {} here, not {}", call.name,
                          expected == 1 ? "1 argument" : "2 arguments", call.arguments.size()));
}

double fraction_in(const Source& source, std::string_view percent) {
  const auto number = to_double(percent);
  if (!number || !(*number >= 0 && *number <= 100))
    source.fail(percent, "expected a number from 0 to 100");
  return *number / 100;
}

class Planner {
 public:
  Planner(const Binder& binder, const Schema& input, Groups& groups)
      : binder_(binder), input_(input), groups_(groups) {}

  Outputs plan(const std::vector<std::string>& definitions) && {
    const auto& keys = groups_.key_columns();
    for (std::size_t position = 0; position < keys.size(); ++position) add_key(position);
    for (std::size_t column = 0; column < input_.size(); ++column) {
      const Field& field = input_[column];
      if (find(field.name) == nullptr && field.name != state_name) add_folded(field, column);
    }
    if (find("calls") == nullptr) add_folded(standard_field("calls"), no_column);
    for (const Field& field : schema_of<AddedColumns>()) {
      if (find(field.name) == nullptr) add_folded(field, no_column);
    }
    guard_iterations();
    for (const std::string& definition : definitions) define(definition);
    return std::move(outputs_);
  }

 private:
  OutputColumn* find(std::string_view name) {
    for (OutputColumn& column : outputs_.columns) {
      if (column.field.name == name) return &column;
    }
    return nullptr;
  }

  bool is_key(std::string_view name) const {
    return std::ranges::any_of(groups_.key_columns(), [&](const relational::KeyColumn& key) {
      return input_[key.column].name == name;
    });
  }

  void add_key(std::size_t position) {
    outputs_.columns.push_back({input_[groups_.key_columns()[position].column],
                                at_once([&groups = groups_, position](Group group) {
                                  return groups.key(group, position);
                                })});
  }

  OutputColumn of_times(Field field, Value (Times::*column)(Group) const) const {
    return {std::move(field), at_once(std::bind_front(column, &groups_.times()))};
  }

  /// The columns that are worked out afresh from times and calls.
  std::optional<OutputColumn> of_times(const std::string& name) const {
    if (name == "calls") return of_times(standard_field(name), &Times::calls);
    if (name == "time_ms") return of_times(standard_field(name), &Times::time_ms);
    if (name == "total_ms") return of_times(standard_field(name), &Times::total_ms);
    if (name == "min_ms") return of_times(standard_field(name), &Times::min_ms);
    if (name == "max_ms") return of_times(standard_field(name), &Times::max_ms);
    if (name == "share_pct")
      return over_window(standard_field(name), share_window, *of_times("total_ms"));
    if (name == "untimed_calls")
      return of_times(schema_of<AddedColumns>().back(), &Times::untimed_calls);
    return std::nullopt;
  }

  OutputColumn measured(Field field, Measure planned) {
    Measure& measure = groups_.add_measure(std::move(planned));
    return {std::move(field),
            at_once(std::bind_front(&Accumulator::result, measure.accumulator.get())),
            {&measure},
            measure.column};
  }

  AccumulatorPtr folding(const Field& field) const {
    if (field.fold == Fold::min) return choice_of(Choice::min, field.type);
    if (field.fold == Fold::max) return choice_of(Choice::max, field.type);
    if (field.fold == Fold::same || !is_number(field.type))
      return choice_of(Choice::same, field.type);
    if (field.fold == Fold::sum) return sum_of(field.type);
    return field.fold == Fold::mean ? mean_per_call(groups_.times())
                                    : mean_over_time(groups_.times());
  }

  void add_folded(Field field, std::size_t column) {
    if (auto fresh = of_times(field.name)) {
      outputs_.columns.push_back(std::move(*fresh));
      return;
    }
    Measure measure{
        fmt::format("{} {} {}", name_of(field.type), static_cast<int>(field.fold), field.name),
        folding(field), column};
    const bool is_mean = field.fold == Fold::mean || field.fold == Fold::rate;
    if (is_mean && field.type == Type::integer) field.type = Type::real;
    outputs_.columns.push_back(measured(std::move(field), std::move(measure)));
  }

  /// Two logs of 10 iterations each agree in `iterations`, yet their total is not that of 10.
  void guard_iterations() {
    OutputColumn* iterations = find("iterations");
    const OutputColumn* source = find("source");
    if (iterations == nullptr || source == nullptr || is_key("iterations") || is_key("source"))
      return;
    binder_.read("source");
    iterations->needs.insert(iterations->needs.end(), source->needs.begin(), source->needs.end());
    iterations->finish = [column = iterations->finish,
                          sources = source->finish](const GroupOrder& layout) {
      return where_one_source(column(layout), sources(layout), layout);
    };
  }

  void define(const std::string& definition) {
    const Source source{definition, "columns"};
    const auto [name, text] =
        relational::split_assignment(definition, "columns", "p99_ms = percentile(time_ms, 99)");
    if (is_key(name)) {
      throw OptionError("columns", fmt::format("{} is a key of the groups; choose another name",
                                               in_quotes(name)));
    }
    OutputColumn column = of_function(source, source.invocation(text));
    column.field.name = name;
    column.field.help = text;
    if (const Term* term = find_term(name);
        term != nullptr && term->type == Type::real && is_number(column.field.type)) {
      column.field.type = Type::real;
    }
    if (OutputColumn* namesake = find(name)) {
      *namesake = std::move(column);
    } else {
      outputs_.columns.push_back(std::move(column));
    }
  }

  OutputColumn of_function(const Source& source, const Invocation& call) {
    if (to_lower(call.name) == "per_iteration") return per_iteration(source, call);
    if (to_lower(call.name) == "heaviest") return heaviest(source, call);
    std::string names = " per_iteration heaviest";
    for (const Statistic& statistic : statistics) {
      if (statistic.name == to_lower(call.name)) return of_statistic(statistic, source, call);
      names.append(" ").append(statistic.name);
    }
    for (const Window& window : windows) {
      if (window.name == to_lower(call.name)) return of_window(window, source, call);
      names.append(" ").append(window.name);
    }
    source.fail(call.name, fmt::format("no function {} of a group; there are:{}",
                                       in_quotes(call.name), names));
  }

  OutputColumn per_iteration(const Source& source, const Invocation& call) {
    if (!call.arguments.empty()) source.fail(call.name, "'per_iteration' takes no argument");
    auto accumulator = std::make_unique<PerIteration>(
        binder_, is_key("source") || is_key("rank") || is_key("iterations"));
    auto finish = std::bind_front(&PerIteration::finish, accumulator.get());
    Measure& measure =
        groups_.add_measure({fmt::format("{} per_iteration", defined_++), std::move(accumulator)});
    return {{{}, Type::real, Fold::sum}, finish, {&measure}};
  }

  OutputColumn heaviest(const Source& source, const Invocation& call) {
    check_arguments(source, call, 1);
    const Expression argument(source, call.arguments[0], binder_);
    if (argument.type().value_or(Type::text) != Type::text)
      source.fail(call.arguments[0], "'heaviest' needs text; text(x) converts other values");
    return measured({{}, Type::text, Fold::same},
                    {fmt::format("{} {}", defined_++, source.text), heaviest_text(groups_.times()),
                     no_column, argument});
  }

  OutputColumn of_statistic(const Statistic& statistic, const Source& source,
                            const Invocation& call) {
    const bool counts_records = statistic.name == "count" && call.arguments.empty();
    const bool has_percent = statistic.name == "percentile";
    if (!counts_records) check_arguments(source, call, has_percent ? 2 : 1);
    const Expression argument = counts_records ? Expression("1", binder_, "columns")
                                               : Expression(source, call.arguments[0], binder_);
    Type type = argument.type().value_or(Type::real);
    if (statistic.name == "sum" && type == Type::boolean) type = Type::integer;
    if (statistic.needs_numbers && !is_number(type)) {
      source.fail(call.arguments[0],
                  fmt::format("'{}' needs a number, but this is {}", call.name, name_of(type)));
    }
    const double fraction = has_percent ? fraction_in(source, call.arguments[1]) : 0;
    return measured({{}, statistic.type.value_or(type), statistic.fold},
                    {fmt::format("{} {} {}", defined_++, name_of(type), source.text),
                     statistic.make(type, fraction), no_column, argument});
  }

  OutputColumn of_window(const Window& window, const Source& source, const Invocation& call) {
    check_arguments(source, call, 1);
    const OutputColumn* column = find(relational::unquoted(call.arguments[0]));
    if (column == nullptr || !is_number(column->field.type)) {
      source.fail(
          call.arguments[0],
          fmt::format("'{}' needs a column of numbers that the groups have, such as total_ms",
                      call.name));
    }
    if (column->from != no_column) binder_.read(input_[column->from].name);
    outputs_.heaviest_first |= window.is_running;
    return over_window({{}, Type::real, window.fold}, window, *column);
  }

  const Binder& binder_;
  const Schema& input_;
  Groups& groups_;
  Outputs outputs_;
  std::size_t defined_ = 0;
};

}  // namespace

Outputs plan_outputs(const Binder& binder, const Schema& input,
                     const std::vector<std::string>& definitions, Groups& groups) {
  return Planner(binder, input, groups).plan(definitions);
}

}  // namespace perfhost::aggregate
