#include <fmt/format.h>

#include <map>
#include <perfhost/transform.hpp>

#include "common/query/expression/expression.hpp"
#include "common/query/relational/gather.hpp"
#include "common/query/relational/names.hpp"

namespace perfhost {
namespace {

Fold fold_named(const std::string& name) {
  const std::map<std::string, Fold> folds{{"same", Fold::same}, {"sum", Fold::sum},
                                          {"mean", Fold::mean}, {"min", Fold::min},
                                          {"max", Fold::max},   {"rate", Fold::rate}};
  return folds.at(name);
}

bool can_hold(Type column, std::optional<Type> value) {
  return value.value_or(column) == column || (column == Type::real && value == Type::integer);
}

/// The standard column of this name, unless the name is free and is put to another use.
const Term* term_for(const std::string& name, const expression::Expression& value,
                     const Schema& schema) {
  const Term* term = find_term(name);
  if (term == nullptr || can_hold(term->type, value.type())) return term;
  const auto replaced = find_column(schema, name);
  return replaced && schema[*replaced].type == term->type ? term : nullptr;
}

/// The column that a new one replaces, or else the one that it copies.
std::optional<Field> model_for(const std::string& name, const expression::Expression& value,
                               const Schema& schema) {
  if (const auto replaced = find_column(schema, name)) return schema[*replaced];
  if (const auto copied = value.plain_column()) return schema[*copied];
  return std::nullopt;
}

class Derive {
 public:
  static constexpr About about{"derive", "Adds columns that are computed from others", R"(
`columns = ["time_us = time_ms * 1000", "slow = time_us > 500"]`

An expression may use the columns before it in the list. A name that exists is replaced in place.
A standard column that is replaced keeps its type. The language is described in docs/expressions.md.

Without `fold`, a column folds in `aggregate` as the standard column of its name does, or the one
that it replaces or copies. Any other is kept only where it is the same throughout a group.
)"};

  struct Options {
    std::vector<std::string> columns;
    std::optional<std::string> fold;
    void declare(auto& option) {
      option("columns", columns, "`name = expression` for each").required();
      option("fold", fold, "what these columns hold once records are merged")
          .choices({"same", "sum", "mean", "min", "max", "rate"});
    }
  };

  Derive(const Options& options, Binder& binder) {
    for (const std::string& definition : options.columns) add(definition, options.fold, binder);
  }

 private:
  static void add(const std::string& definition, const std::optional<std::string>& fold,
                  Binder& binder) {
    const expression::Source source{definition, "columns"};
    const auto [name, text] =
        relational::split_assignment(definition, "columns", "time_us = time_ms * 1000");
    const expression::Expression value(source, text, binder);
    const Schema schema = binder.schema();
    const Term* term = term_for(name, value, schema);
    const auto model = term != nullptr ? term->field() : model_for(name, value, schema);

    Field field{name, value.type().value_or(model ? model->type : Type::real),
                model ? model->fold : Fold::same, std::string(text)};
    if (fold) field.fold = fold_named(*fold);
    if (term != nullptr) {
      if (!can_hold(term->type, field.type)) {
        source.fail(
            text,
            fmt::format(
                "the standard column {} is {}, but this is {}; convert it, or choose another name",
                in_quotes(name), name_of(term->type), name_of(field.type)));
      }
      field.type = term->type;
    }
    binder.step(value.reads(), {field},
                [value, type = field.type](const Batch& batch, const Reporter& /*unused*/) {
                  return Batch(batch.rows(), {relational::converted(value.evaluate(batch), type)});
                });
  }
};

}  // namespace
}  // namespace perfhost

PERFHOST_TRANSFORM(perfhost::Derive)
