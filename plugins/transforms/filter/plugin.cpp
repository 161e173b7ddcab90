#include <perfhost/transform.hpp>

#include "common/query/expression/expression.hpp"

namespace perfhost {
namespace {

struct Filter {
  static constexpr About about{"filter", "Keeps the records for which a condition holds", R"(
`where = "op == 'convolution' and time_ms > 0.5"`

A record whose condition is null is dropped: neither `time_ms > 1` nor `not time_ms > 1` keeps one
without a time. The language is described in docs/expressions.md.
)"};

  struct Options {
    std::string where;
    void declare(auto& option) { option("where", where, "the condition").required(); }
  };

  Filter(const Options& options, Binder& binder) {
    const auto where = expression::Expression::condition(options.where, binder, "where");
    binder.keep(where.reads(), [where](const Batch& batch, const Reporter& /*unused*/) {
      return Batch(batch.rows(), {where.evaluate(batch)});
    });
  }
};

}  // namespace
}  // namespace perfhost

PERFHOST_TRANSFORM(perfhost::Filter)
