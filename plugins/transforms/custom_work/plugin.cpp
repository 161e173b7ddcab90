#include <fmt/core.h>
#include <fnmatch.h>

#include <array>
#include <numeric>
#include <perfhost/model/accuracy.hpp>
#include <perfhost/model/data_types.hpp>
#include <perfhost/transform.hpp>

#include "common/base/lenient_reader.hpp"
#include "common/base/text.hpp"
#include "common/model/dims.hpp"
#include "common/query/expression/expression.hpp"
#include "sizes.hpp"

namespace perfhost::custom_work {
namespace {

struct Counts {
  std::optional<double> flops, bytes;
  std::optional<std::string_view> dtype, accuracy;

  void declare(auto& column) {
    column("flops", flops);
    column("bytes", bytes);
    column("dtype", dtype);
    column("work_accuracy", accuracy);
  }
};

struct Described {
  Counts counts;
  std::optional<std::string_view> name, native_op, op, operands, shape, src_dtype;

  void declare(auto& column) {
    counts.declare(column);
    column("name", name);
    column("native_op", native_op);
    column("op", op);
    column("operands", operands);
    column("shape", shape);
    column("src_dtype", src_dtype);
  }

  /// None if the record does not carry the operator's work.
  std::vector<model::Operand> tensors() const {
    if (operands) return model::parse_operands(*operands).value_or(std::vector<model::Operand>());
    std::vector<model::Operand> all;
    for (model::Dims& dims :
         model::parse_tensors(shape.value_or("")).value_or(std::vector<model::Dims>()))
      all.push_back({std::move(dims), src_dtype.value_or(counts.dtype.value_or(""))});
    return all;
  }
};

std::optional<double> element_bytes(const model::Operand& tensor) {
  const auto bits = model::stored_bits_of(tensor.type);
  return bits ? std::optional(*bits / 8) : std::nullopt;
}

std::optional<double> total_bytes(const std::vector<model::Operand>& tensors) {
  double total = 0;
  for (const model::Operand& tensor : tensors) {
    std::optional<double> bytes = element_bytes(tensor);
    if (!bytes) return std::nullopt;
    for (const std::int64_t size : tensor.dims) *bytes *= static_cast<double>(size);
    total += *bytes;
  }
  return total;
}

class CustomWork {
 public:
  static constexpr About about{"custom_work", "Counts the work of an operator by your own formulas",
                               R"(
`sizes` names the axes of the operator's first tensors, and `flops` and `bytes` are expressions over
those names. The first name of a tensor takes all its leading axes, and `_` passes one over. They may
also use `input_bytes`, which is each listed tensor once, and `element_bytes` of the first.

It reads the column `operands`, or else a `shape` that lists tensors, and replaces the work that
those records had. Put it after the shape extractors. docs/work.md has an example.)"};

  struct Options {
    std::string name;
    std::vector<std::string> sizes;
    std::optional<std::string> flops, dtype;
    std::string bytes = "input_bytes";
    std::string accuracy = "exact";

    void declare(auto& option) {
      option("name", name, "a shell pattern for the record's name, native_op or op").required();
      option("sizes", sizes, "for each tensor, names for its axes between spaces");
      option("flops", flops, "the operations of one call, two for a multiply-add");
      option("bytes", bytes, "what one call must read and write");
      option("dtype", dtype, "the type that it multiplies in; by default that of the first tensor");
      option("accuracy", accuracy, "how the formulas stand to the true work")
          .choices({"exact", "lower_bound", "upper_bound", "estimate"});
    }
  };
  using Out = Counts;

  CustomWork(const Options& options, Binder& binder)
      : options_(options),
        pattern_(options.sizes),
        variables_(variables_of(pattern_)),
        bytes_(formula(options.bytes, "bytes")) {
    if (options.flops) flops_ = formula(*options.flops, "flops");
    if (options.dtype && model::dtype_class(*options.dtype).empty()) {
      throw OptionError(
          "dtype", fmt::format("{} is no type to multiply in; use one such as bf16, f8 or int8",
                               in_quotes(*options.dtype)));
    }
    const std::vector<std::size_t> reads = lenient_reader<Described>(binder).columns();
    std::vector<std::size_t> in_step(reads.size());
    std::iota(in_step.begin(), in_step.end(), 0);
    binder.step(
        reads, schema_of<Counts>(),
        [this, reader = Reader<Described>(in_step)](const Batch& batch, const Reporter& reporter) {
          Writer<Counts> writer;
          reader.for_each(batch, [&](const Described& row) { writer.add(count(row, reporter)); });
          return writer.finish();
        });
  }

 private:
  static Schema variables_of(const SizePattern& pattern) {
    Schema variables;
    for (const std::string& name : pattern.names()) variables.push_back({name, Type::real});
    for (const char* name : {"input_bytes", "element_bytes"})
      variables.push_back({name, Type::real});
    return variables;
  }

  expression::Expression formula(const std::string& text, const char* option) const {
    const expression::Source source{text, option};
    expression::Expression parsed(source, text, variables_);
    if (!is_number(parsed.type().value_or(Type::real))) source.fail(text, "this must be a number");
    return parsed;
  }

  static std::optional<double> evaluate(const expression::Expression& formula,
                                        const Batch& values) {
    const Column result = formula.evaluate(values.select(formula.reads()));
    return result.is_null(0) || result.real(0) < 0 ? std::nullopt : std::optional(result.real(0));
  }

  bool is_meant(const Described& row) const {
    return std::ranges::any_of(std::array{row.name, row.native_op, row.op}, [&](const auto& name) {
      return name && fnmatch(options_.name.c_str(), std::string(*name).c_str(), 0) == 0;
    });
  }

  Counts count(const Described& row, const Reporter& reporter) const {
    const auto tensors = is_meant(row) ? row.tensors() : std::vector<model::Operand>();
    if (tensors.empty()) return row.counts;
    const auto sizes = pattern_.bind(tensors);
    if (!sizes) {
      reporter.warn(
          fmt::format(
              "the sizes [{}] do not fit the tensors {} of {}, so the formulas are not used there",
              printable(join(options_.sizes)), in_quotes(model::format_operands(tensors)),
              in_quotes(options_.name)),
          options_.name.c_str());
      return row.counts;
    }
    BatchBuilder builder(variables_);
    for (std::size_t i = 0; i < sizes->size(); ++i) builder.set(i, Value((*sizes)[i]));
    builder.set(sizes->size(), Value(total_bytes(tensors)));
    builder.set(sizes->size() + 1, Value(element_bytes(tensors.front())));
    builder.end_row();
    const Batch values = builder.finish();
    const std::string_view own_type = model::dtype_class(tensors.front().type);
    return {
        flops_ ? evaluate(*flops_, values) : std::nullopt, evaluate(bytes_, values),
        options_.dtype ? model::dtype_class(*options_.dtype) : row.counts.dtype.value_or(own_type),
        options_.accuracy == "exact" ? std::string_view() : options_.accuracy};
  }

  Options options_;
  SizePattern pattern_;
  Schema variables_;
  expression::Expression bytes_;
  std::optional<expression::Expression> flops_;
};

}  // namespace
}  // namespace perfhost::custom_work

PERFHOST_TRANSFORM(perfhost::custom_work::CustomWork)
