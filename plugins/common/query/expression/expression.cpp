#include "common/query/expression/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "common/query/expression/compiler.hpp"

namespace perfhost::expression {
namespace {

/// What a result has a row for. A function runs at the highest level among its arguments.
enum class Level : std::uint8_t { constant, kernel, record };

struct Operand {
  Column column;
  Level level;
};

bool is_never_true(const Column& condition) {
  for (std::size_t row = 0; !condition.is_absent() && row < condition.size(); ++row) {
    if (!condition.is_null(row) && condition.boolean(row)) return false;
  }
  return true;
}

Operand run(const Apply& apply, std::span<const Operand> operands, const Batch& batch) {
  if (!apply.type) return {{}, Level::constant};
  if (apply.function->name == "if" && operands.size() == 3 && operands[0].column.is_absent() &&
      operands[2].column.type() == apply.type)
    return operands[2];
  const Level level = std::ranges::max(operands, {}, &Operand::level).level;
  std::vector<Argument> arguments;
  std::vector<std::size_t> spreading_nulls;
  for (const Operand& operand : operands) {
    if (operand.column.has_nulls() && !apply.function->sees_nulls) {
      if (operand.column.is_absent()) return {{}, Level::constant};
      spreading_nulls.push_back(arguments.size());
    }
    const bool by_key = operand.level == Level::kernel && level == Level::record;
    arguments.push_back({&operand.column, by_key ? batch.keys().span().data() : nullptr,
                         operand.level == Level::constant});
  }

  std::size_t rows = 1;
  if (level != Level::constant) rows = level == Level::kernel ? batch.kernels() : batch.rows();
  ColumnBuilder results(*apply.type);
  results.reserve(rows);
  Call call{arguments, apply.pattern.get()};
  for (; call.row < rows; ++call.row) {
    if (std::ranges::any_of(spreading_nulls, [&](std::size_t i) { return call.is_null(i); })) {
      results.append_null();
    } else {
      results.append(apply.function->apply(call));
    }
  }
  return {results.finish(), level};
}

Program compile_declaring(const Source& source, std::string_view part, const Binder& binder) {
  const Schema schema = binder.schema();
  try {
    Program program = compile(source, part, schema);
    for (const std::size_t column : program.reads) binder.read(schema[column].name);
    return program;
  } catch (const UnknownColumn& unknown) {
    binder.read(unknown.column(), source.option);  // the host knows which stage would add it
    throw;
  }
}

}  // namespace

Expression::Expression(const Source& source, std::string_view part, const Schema& schema)
    : program_(std::make_shared<const Program>(compile(source, part, schema))) {}

Expression::Expression(const Source& source, std::string_view part, const Binder& binder)
    : program_(std::make_shared<const Program>(compile_declaring(source, part, binder))) {}

Expression Expression::condition(std::string_view text, const Binder& binder, const char* option) {
  Expression expression(text, binder, option);
  if (const Type type = expression.type().value_or(Type::boolean); type != Type::boolean) {
    Source{text, option}.fail(
        trim(text), fmt::format("expected a condition, but this is {}; compare it with something",
                                name_of(type)));
  }
  return expression;
}

std::optional<Type> Expression::type() const { return program_->type; }

const std::vector<std::size_t>& Expression::reads() const { return program_->reads; }

std::optional<std::size_t> Expression::plain_column() const {
  if (program_->instructions.size() != 1 || reads().empty()) return std::nullopt;
  return reads().front();
}

StoredColumn Expression::evaluate_stored(const Batch& batch) const {
  std::vector<Operand> stack;
  for (std::size_t at = 0; at < program_->instructions.size(); ++at) {
    const auto& instruction = program_->instructions[at];
    if (const auto* constant = std::get_if<Constant>(&instruction)) {
      stack.push_back({constant->value, Level::constant});
    } else if (const auto* load = std::get_if<Load>(&instruction)) {
      const bool per_kernel = batch.table(load->read) == Table::kernels;
      stack.push_back({batch.column(load->read), per_kernel ? Level::kernel : Level::record});
    } else {
      const auto& apply = std::get<Apply>(instruction);
      Operand result = run(apply, std::span(stack).last(apply.count), batch);
      stack.resize(stack.size() - apply.count);
      stack.push_back(std::move(result));
    }
    // A branch that no row takes is not worked out.
    if (const auto branch = program_->branches.find(at);
        branch != program_->branches.end() && is_never_true(stack.back().column)) {
      stack.back() = {{}, Level::constant};
      stack.push_back({{}, Level::constant});
      at = branch->second;
    }
  }
  const auto& [column, level] = stack.back();
  const Table table = level == Level::record || batch.is_flat() ? Table::calls : Table::kernels;
  if (level != Level::constant) return {column, table};
  return {repeat(column.value(0), batch.is_flat() ? batch.rows() : batch.kernels()), table};
}

Column Expression::evaluate(const Batch& batch) const {
  const auto [column, table] = evaluate_stored(batch);
  return table == Table::calls ? column : take(column, batch.keys().span());
}

}  // namespace perfhost::expression
