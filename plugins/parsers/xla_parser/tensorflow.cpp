#include "tensorflow.hpp"

#include <algorithm>
#include <perfhost/model/accuracy.hpp>
#include <perfhost/model/data_types.hpp>
#include <perfhost/model/operations.hpp>
#include <perfhost/number.hpp>

#include "common/base/text.hpp"
#include "common/model/operators.hpp"
#include "common/model/tensors.hpp"
#include "instruction.hpp"

namespace perfhost::xla {
namespace {

using model::Dims;

std::string_view type_named(std::string_view name) {
  static constexpr std::pair<std::string_view, std::string_view> types[]{
      {"float", "f32"}, {"double", "f64"}, {"half", "f16"},    {"bfloat16", "bf16"},
      {"int8", "s8"},   {"qint8", "s8"},   {"uint8", "u8"},    {"quint8", "u8"},
      {"int32", "s32"}, {"int64", "s64"},  {"bool", "boolean"}};
  for (const auto& [native, common] : types) {
    if (native == name) return common;
  }
  return {};
}

/// None if any is unreadable, since the rest would move up.
std::vector<Tensor> parse_inputs(std::string_view shapes) {
  if (!consume(shapes, "(") || !consume_suffix(shapes, ")")) return {};
  std::vector<Tensor> inputs;
  for (std::string_view tensor : split(shapes, ';')) {
    if (!consume_suffix(tensor, "]")) return {};
    const auto [type, sizes] = cut(tensor, '[');
    Tensor& input = inputs.emplace_back(Tensor{{}, type_named(type)});
    if (sizes.empty()) continue;
    for (const std::string_view size : split(sizes, ',')) {
      if (to_int(size).value_or(-1) < 0) return {};
      input.dims.push_back(*to_int(size));
    }
  }
  return inputs;
}

/// The event does not say which factors are transposed, so it is the first way that fits.
void describe_product(const Dims& a, const Dims& b, XlaKernel& kernel) {
  if (a.size() < 2 || b.size() < 2) return;
  const auto turned = [](Dims dims, bool turns) {
    if (turns) std::swap(dims.back(), dims[dims.size() - 2]);
    return dims;
  };
  std::int64_t contracted = 0;
  for (const auto& [turns_a, turns_b] :
       {std::pair{false, false}, {false, true}, {true, false}, {true, true}}) {
    const Dims left = turned(a, turns_a);
    const std::string shape = model::matmul_shape(left, turned(b, turns_b));
    if (shape.empty()) continue;
    if (kernel.shape.empty()) {
      kernel.shape = shape;
      contracted = left.back();
    }
    if (left.back() != contracted) kernel.work.accuracy = name_of(model::Accuracy::estimate);
  }
}

}  // namespace

std::optional<TensorflowOp> tensorflow_op_of(const Event& event) {
  const bool is_json = !event[Stat::long_name].text.empty();
  const auto [node, type] = cut_last(is_json ? event[Stat::long_name].text : event.name, ':');
  const bool is_op = !node.empty() && !type.empty() && !node.ends_with(':') &&
                     type == (is_json ? event.name : event.display_name);
  return is_op ? std::optional(TensorflowOp{node, type}) : std::nullopt;
}

void describe_tensorflow(const TensorflowOp& op, std::string_view shapes, XlaKernel& kernel) {
  kernel.library = "tensorflow";
  kernel.name = op.node;
  kernel.native_op = op.type;
  std::string_view type = op.type;
  if (!consume_suffix(type, "V2")) consume_suffix(type, "V3");
  if (!consume_suffix(type, "Native")) consume(type, "_Mkl");
  kernel.op = model::op_of(model::Framework::tensorflow, type);
  if (calls_a_function(op.type) || contains(type, "Variable"))
    kernel.category = name_of(model::Category::overhead);
  set_op_name(op.node, kernel);
  if (op.node.starts_with("gradient")) kernel.training_pass = "backward";

  const std::vector<Tensor> inputs = parse_inputs(shapes);
  if (inputs.empty()) return;
  kernel.src_dtype = inputs[0].type;
  kernel.dtype = model::dtype_class(kernel.src_dtype);
  if (kernel.op == model::op::matmul && inputs.size() > 1) {
    describe_product(inputs[0].dims, inputs[1].dims, kernel);
  } else if (kernel.op == model::op::binary && inputs.size() == 2) {
    kernel.shape = model::format_tensors({inputs[0].dims, inputs[1].dims});
  } else if (kernel.op == model::op::eltwise || kernel.op == model::op::softmax) {
    kernel.shape = model::format_dims(inputs[0].dims);
  }
  if (kernel.shape.empty()) kernel.work.operands = model::format_operands(inputs);
}

bool calls_a_function(std::string_view type) {
  consume(type, "Stateless");
  return type.ends_with("PartitionedCall") || type == "While" || type == "If" || type == "Case" ||
         type == "XlaLaunch" || type == "_XlaRun";
}

}  // namespace perfhost::xla
