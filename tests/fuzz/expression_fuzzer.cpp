// Compiles bytes as an expression, and evaluates it on records with awkward values.
#include <cstdlib>
#include <limits>

#include "common/query/expression/expression.hpp"

namespace {
using namespace perfhost;

const Schema schema{
    {"op", Type::text}, {"calls", Type::integer}, {"time_ms", Type::real}, {"bad", Type::boolean}};

Batch awkward_records() {
  using Integers = std::numeric_limits<std::int64_t>;
  const std::vector<std::vector<Value>> rows{
      {Value(std::string_view("matmul")), Value(std::int64_t{3}), Value(0.5), Value(true)},
      {Value(std::string_view("")), Value(Integers::min()), Value(-1e308), Value(false)},
      {Value(std::string_view("caf\xC3\xA9")), Value(Integers::max()), Value(std::nan("")),
       Value()},
      {Value(), Value(std::int64_t{0}), Value(), Value()}};
  BatchBuilder builder(schema);
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) builder.set(column, row[column]);
    builder.end_row();
  }
  return builder.finish();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Batch records = awkward_records();
  const std::string text = to_utf8({reinterpret_cast<const char*>(data), size});
  try {
    const expression::Expression compiled({text, "where"}, text, schema);
    const Column result = compiled.evaluate(records.select(compiled.reads()));
    if (!result.is_absent() &&
        (result.size() != records.rows() || result.type() != compiled.type()))
      std::abort();
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
