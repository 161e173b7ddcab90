#include <map>
#include <perfhost/transform.hpp>

#include "common/expression/expression.hpp"
#include "common/relational/gather.hpp"
#include "common/relational/names.hpp"

namespace perfhost {
namespace {

Fold fold_named(const std::string& name) {
  const std::map<std::string, Fold> folds{{"same", Fold::same}, {"sum", Fold::sum},
                                          {"mean", Fold::mean}, {"min", Fold::min},
                                          {"max", Fold::max},   {"rate", Fold::rate}};
  return folds.at(name);
}

/// The column that a new one takes after: the standard one of its name, the one that it replaces,
/// or the one that it copies.
std::optional<Field> model_for(const std::string& name, const expression::Expression& value,
                               const Schema& schema) {
  if (const Term* term = find_term(name)) return term->field();
  if (const auto replaced = find_column(schema, name)) return schema[*replaced];
  if (const auto copied = value.plain_column()) return schema[*copied];
  return std::nullopt;
}

class Derive {
 public:
  static constexpr About about{"derive", "Adds columns that are computed from others", R"(
`columns = ["time_us = time_ms * 1000", "slow = time_us > 500"]`

An expression may use the columns before it in the list. A name that exists is replaced in place.
A standard column keeps its standard type. The language is described in docs/expressions.md.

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
    const auto model = model_for(name, value, binder.schema());

    Field field{name, value.type().value_or(model ? model->type : Type::real),
                model ? model->fold : Fold::same, std::string(text)};
    if (fold) field.fold = fold_named(*fold);
    if (const Term* term = find_term(name); term != nullptr && term->type != field.type) {
      if (term->type != Type::real || field.type != Type::integer) {
        source.fail(text, "the standard column " + in_quotes(name) + " is " +
                              std::string(name_of(term->type)) + ", but this is " +
                              std::string(name_of(field.type)) +
                              "; convert it, or choose another name");
      }
      field.type = Type::real;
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
