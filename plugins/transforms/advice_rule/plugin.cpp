#include <algorithm>
#include <numeric>
#include <perfhost/transform.hpp>

#include "common/query/expression/expression.hpp"
#include "common/query/profile/advice.hpp"

namespace perfhost {
namespace {

using expression::Expression;

struct AdviceRule {
  static constexpr About about{"advice_rule", "Adds a rule of your own to the advisor that follows",
                               R"(
Marks the records for which `where` holds and that no earlier rule has marked. `advisor` judges each layer by its fastest
call, and gives one finding for the layers of a rule. Your rules come before its own, which then leave those layers alone, so
no time counts twice. docs/packs.md has an example.)"};

  struct Options {
    std::string name, where, advice;
    std::string ms_at_stake = "time_ms - coalesce(ideal_ms?, 0)";

    void declare(auto& option) {
      option("name", name, "what findings and --skip call the rule").required();
      option("where", where, "the condition").required();
      option("advice", advice, "what to try, as a sentence").required();
      option("ms_at_stake", ms_at_stake,
             "an expression for the time that a fix could save of one call");
    }
  };
  using Out = profile::Advice;

  AdviceRule(const Options& options, Binder& binder)
      : options_(options),
        where_(Expression::condition(options.where, binder, "where")),
        stake_(options.ms_at_stake, binder, "ms_at_stake") {
    if (!is_number(stake_.type().value_or(Type::real)))
      throw OptionError("ms_at_stake", "this must be a number");
    std::vector<std::size_t> reads{binder.read("time_ms")};
    for (const Expression* expression : {&where_, &stake_})
      std::ranges::copy(expression->reads(), std::back_inserter(reads));
    binder.step(
        reads, schema_of<Out>(),
        [this](const Batch& batch, const Reporter& /*unused*/) { return mark(batch); },
        Existing::fill_nulls);
  }

 private:
  static Column evaluate(const Expression& expression, const Batch& batch, std::size_t first) {
    std::vector<std::size_t> columns(expression.reads().size());
    std::iota(columns.begin(), columns.end(), first);
    return expression.evaluate(batch.select(columns));
  }

  Batch mark(const Batch& batch) const {
    const Column applies = evaluate(where_, batch, 1);
    const Column stake = evaluate(stake_, batch, 1 + where_.reads().size());
    const Cells time = batch[0];
    Writer<Out> writer;
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      const bool has_stake = expression::holds(applies, row) && !stake.is_null(row) &&
                             !time.is_null(row) && stake.real(row) > 0 && time.real(row) > 0;
      writer.add(has_stake ? Out{options_.name, options_.where, options_.advice,
                                 std::min(stake.real(row) / time.real(row), 1.0)}
                           : Out{});
    }
    return writer.finish();
  }

  Options options_;
  Expression where_, stake_;
};

}  // namespace
}  // namespace perfhost

PERFHOST_TRANSFORM(perfhost::AdviceRule)
