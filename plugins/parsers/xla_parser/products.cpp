#include "products.hpp"

#include <algorithm>
#include <perfhost/model/data_types.hpp>
#include <perfhost/model/operations.hpp>

#include "common/formats/chrome_trace/json.hpp"
#include "common/model/work.hpp"

namespace perfhost::xla {
namespace {

using model::Dims;
using model::Uncountable;
using protobuf::Message;

/// Of the forward pass, for a convolution.
struct Factors {
  Tensor left, right, result;
};

Tensor first_result(const Instruction& instruction) {
  std::vector<Tensor> results = instruction.results();
  if (results.empty() || results.front().type.empty()) throw Uncountable::unreadable();
  return std::move(results.front());
}

Factors factors_of(const Instruction& instruction) {
  const auto operands = instruction.operands();
  if (operands.size() < 2) throw Uncountable::unreadable();
  return {first_result(*operands[0]), first_result(*operands[1]), first_result(instruction)};
}

std::int64_t size_along(const Tensor& tensor, std::int64_t axis) {
  if (axis < 0 || axis >= std::ssize(tensor.dims)) throw Uncountable::unreadable();
  return tensor.dims[static_cast<std::size_t>(axis)];
}

std::int64_t size_along(const Tensor& tensor, const Dims& axes) {
  std::int64_t size = 1;
  for (const std::int64_t axis : axes) size = model::product({size, size_along(tensor, axis)});
  return size;
}

Product dot_of(const Factors& factors, const Dims& contracted, const Dims& batched) {
  const auto& [left, right, result] = factors;
  const std::int64_t k = size_along(left, contracted);
  const std::int64_t batch = size_along(left, batched);
  const std::int64_t shared = std::max<std::int64_t>(model::product({k, batch}), 1);
  const model::Gemm gemm{batch, model::product(left.dims) / shared,
                         model::product(right.dims) / shared, k};
  return {model::op::matmul,
          {},
          model::format_gemm(batch, gemm.m, gemm.n, k),
          left.type,
          right.type,
          result.type,
          model::flops_of(gemm.macs(), model::is_complex(left.type))};
}

Product library_dot(const Instruction& instruction) {
  const trace::Json config = trace::parse_json(instruction.backend_config());
  const trace::Json& nested = config.member("gemm_backend_config");
  const trace::Json& axes =
      (nested.items.empty() ? config : nested).member("dot_dimension_numbers");
  const auto contracted = axes.member("lhs_contracting_dimensions").sizes();
  if (!contracted || contracted->empty()) throw Uncountable::unreadable();
  return dot_of(factors_of(instruction), *contracted,
                axes.member("lhs_batch_dimensions").sizes().value_or(Dims{}));
}

Product convolution_of(const Instruction& instruction, const Factors& factors) {
  const auto& [input, kernel, output] = factors;
  const Message axes = instruction.fields.message(16);
  model::Convolution convolution{size_along(output, axes.integer(9)),
                                 std::max<std::int64_t>(instruction.fields.integer(50), 1),
                                 size_along(input, axes.integer(8)),
                                 size_along(output, axes.integer(10))};
  const Dims input_axes = axes.integers(11);
  const Dims output_axes = axes.integers(12);
  bool is_plain = instruction.fields.integer(58) <= 1;
  double spread = 1;  // the input's dilation puts zeros between its values, which nobody multiplies
  instruction.fields.message(15).for_each(1, [&](std::string_view bytes) {
    const Message window(bytes);
    const std::size_t axis = convolution.axes.size();
    if (axis >= std::min(input_axes.size(), output_axes.size())) throw Uncountable::unreadable();
    convolution.axes.push_back({size_along(input, input_axes[axis]),
                                size_along(output, output_axes[axis]), window.integer(1),
                                window.integer(2), std::max<std::int64_t>(window.integer(5), 1) - 1,
                                window.integer(3)});
    spread *= static_cast<double>(std::max<std::int64_t>(window.integer(6), 1));
    is_plain = is_plain && window.integer(3) >= 0;
  });
  const std::int64_t taps = model::product(kernel.dims) / std::max<std::int64_t>(convolution.oc, 1);
  const auto macs = static_cast<double>(model::product({model::product(output.dims), taps}));
  Product product{model::op::convolution,
                  {},
                  {},
                  input.type,
                  kernel.type,
                  output.type,
                  model::flops_of(macs / spread, model::is_complex(input.type))};
  if (convolution.axes.empty() && is_plain && convolution.g == 1) {  // a dot, as TPUs compile it
    product.op = model::op::matmul;
    product.shape = model::format_gemm(1, convolution.mb, convolution.oc, convolution.ic);
  } else if (is_plain && spread == 1) {
    product.shape = model::format_convolution(convolution);
  }
  return product;
}

/// The window and the axes of a gradient are those of its forward pass.
Product library_convolution(const Instruction& instruction, std::string_view target) {
  Factors factors = factors_of(instruction);
  std::string_view direction = "forward";
  if (target.ends_with("BackwardInput")) {
    direction = "backward_data";
    std::swap(factors.left, factors.result);
  } else if (target.ends_with("BackwardFilter")) {
    direction = "backward_weights";
    std::swap(factors.right, factors.result);
  }
  Product product = convolution_of(instruction, factors);
  product.direction = direction;
  return product;
}

}  // namespace

std::optional<Product> product_of(const Instruction& instruction) {
  if (instruction.opcode == "dot") {
    const Message axes = instruction.fields.message(30);
    return dot_of(factors_of(instruction), axes.integers(1), axes.integers(3));
  }
  if (instruction.opcode == "convolution")
    return convolution_of(instruction, factors_of(instruction));
  if (instruction.opcode != "custom-call") return std::nullopt;
  const std::string_view target = instruction.custom_call_target();
  if (target == "__cublas$gemm" || target.starts_with("__cublas$lt$matmul"))
    return library_dot(instruction);
  if (target.starts_with("__cudnn$conv") && !contains(target, "Reorder"))
    return library_convolution(instruction, target);
  return std::nullopt;
}

}  // namespace perfhost::xla
