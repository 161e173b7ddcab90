#include "model_work.hpp"

#include <algorithm>
#include <perfhost/model/classify.hpp>
#include <perfhost/model/data_types.hpp>
#include <perfhost/model/operations.hpp>
#include <set>

#include "common/model/tensors.hpp"
#include "common/model/work.hpp"

namespace perfhost::tflite {
namespace {

using model::Dims;
using model::Uncountable;

struct Product {
  model::Category category;
  std::string shape;
  double flops;
  const ModelTensor *input, *weights, *output;

  /// With quantised weights, float data is quantised on the way in.
  std::string_view dtype() const {
    const std::string_view own = model::dtype_class(weights->type);
    return own == "int8" || own == "int4" ? "int8" : model::dtype_class(input->type);
  }
};

double flops_of(std::int64_t results, std::int64_t terms) {
  return model::flops_of(static_cast<double>(model::product({results, terms})), false);
}

/// Activations are NHWC. Weights are [O, kh, kw, I / g], or [1, kh, kw, O] if depthwise.
void count_convolution(const ModelOperator& op, Product& product) {
  const Dims& x = product.input->dims;
  const Dims& w = product.weights->dims;
  const Dims& y = product.output->dims;
  if (x.size() != 4 || w.size() != 4 || y.size() != 4 || w[3] == 0) throw Uncountable::unreadable();
  if (op.type == "TRANSPOSE_CONV") {
    product.shape = model::convolution_shape({x[0], x[3], x[1], x[2]}, {w[3], w[0], w[1], w[2]},
                                             {y[0], y[3], y[1], y[2]}, true);
    product.flops = flops_of(model::product(x), model::product({w[0], w[1], w[2]}));
    return;
  }
  const std::int64_t depth = op.type == "CONV_2D" ? w[3] : 1;
  model::Convolution convolution{x[0], x[3] / depth, x[3], y[3]};
  for (const std::size_t i : {0, 1}) {
    model::Axis axis{x[i + 1], y[i + 1], w[i + 1], op.window.stride[i], op.window.dilation[i] - 1};
    // SAME puts the odd one at the far end.
    const std::int64_t extent = ((axis.kernel - 1) * (axis.dilation + 1)) + 1;
    if (op.window.pads)
      axis.padding =
          std::max<std::int64_t>(((axis.output - 1) * axis.stride) + extent - axis.input, 0) / 2;
    convolution.axes.push_back(axis);
  }
  product.shape = model::format_convolution(convolution);
  product.flops = flops_of(model::product(y), model::product({w[1], w[2], depth}));
}

void count_matmul(const ModelOperator& op, Product& product) {
  Dims a = product.input->dims;
  Dims b = product.weights->dims;
  if (b.size() < 2 || a.empty()) throw Uncountable::unreadable();
  const std::int64_t results = model::product(product.output->dims);
  if (op.type == "FULLY_CONNECTED") {
    product.shape = model::format_gemm(1, results / std::max<std::int64_t>(b[0], 1), b[0], b[1]);
    product.flops = flops_of(results, b[1]);
    return;
  }
  if (op.transposes[0] && a.size() > 1) std::swap(a.back(), a[a.size() - 2]);
  if (op.transposes[1]) std::swap(b.back(), b[b.size() - 2]);
  product.shape = model::matmul_shape(a, b);
  product.flops = flops_of(results, a.back());
}

/// Throws Uncountable.
std::optional<Product> product_of(const Subgraph& subgraph, const ModelOperator& op) {
  const bool is_matmul = op.type == "FULLY_CONNECTED" || op.type == "BATCH_MATMUL";
  if (!is_matmul && !contains(op.type, "CONV")) return std::nullopt;
  const std::size_t data = op.type == "TRANSPOSE_CONV" ? 2 : 0;
  if (op.inputs.size() < std::max<std::size_t>(data + 1, 2) || op.outputs.empty())
    throw Uncountable::unreadable();
  Product product{is_matmul ? model::Category::matmul : model::Category::convolution,
                  {},
                  0,
                  &subgraph.tensors[op.inputs[data]],
                  &subgraph.tensors[op.inputs[1]],
                  &subgraph.tensors[op.outputs[0]]};
  if (product.input->type.empty() || product.weights->type.empty() || product.output->type.empty())
    throw Uncountable::unreadable();
  if (op.type == "CONV_3D") {  // weights are [kd, kh, kw, I, O]
    const Dims& w = product.weights->dims;
    if (w.size() != 5) throw Uncountable::unreadable();
    product.flops =
        flops_of(model::product(product.output->dims), model::product(std::span(w).first(4)));
  } else {
    is_matmul ? count_matmul(op, product) : count_convolution(op, product);
  }
  return product;
}

std::optional<double> bytes_of(const Subgraph& subgraph, const auto& places) {
  std::vector<model::Tensor> tensors;
  for (const std::size_t place : places)
    tensors.push_back({model::product(subgraph.tensors[place].dims), subgraph.tensors[place].type});
  return model::bytes_of(tensors);
}

/// The tensors that an operator touches, if it only passes over them; else none.
std::vector<std::size_t> traffic_of(const ModelOperator& op, const Node& node) {
  using model::Category;
  const auto category = model::category_of_op(node.op);
  std::vector<std::size_t> places = op.outputs;
  const bool takes_a_part =
      contains(node.op, "slice") || contains(node.op, "gather") || contains(node.op, "lookup");
  if (takes_a_part) {
    places.insert(places.end(), op.outputs.begin(), op.outputs.end());
  } else if (contains(node.op, "_to_") /* such as space_to_depth */ ||
             category == Category::elementwise || category == Category::reduction ||
             category == Category::normalization || category == Category::data_movement) {
    places.insert(places.end(), op.inputs.begin(), op.inputs.end());
  } else {
    places.clear();
  }
  return places;
}

}  // namespace

void describe_operator(const Subgraph& subgraph, const ModelOperator& op, Node& node) {
  if (op.inputs.empty() || op.outputs.empty()) return;
  try {
    node.src_dtype = subgraph.tensors[op.inputs.front()].type;
    node.dst_dtype = subgraph.tensors[op.outputs.front()].type;
    if (const auto product = product_of(subgraph, op)) {
      node.shape = product->shape;
      node.dtype = product->dtype();
      node.src_dtype = product->input->type;
      node.wei_dtype = product->weights->type;
      if (node.shape.empty()) node.flops = product->flops;
    } else if (const auto places = traffic_of(op, node); !places.empty()) {
      node.bytes = bytes_of(subgraph, places);
    }
  } catch (const Uncountable&) {
    node.shape.clear();
  }
}

void describe_partition(const Subgraph& subgraph, std::span<const std::size_t> operators,
                        std::span<const std::size_t> results, Node& node) {
  std::set<std::size_t> crossing;
  for (const std::size_t place : operators)
    crossing.insert(subgraph.operators[place].inputs.begin(),
                    subgraph.operators[place].inputs.end());
  for (const std::size_t place : operators) {
    for (const std::size_t output : subgraph.operators[place].outputs) crossing.erase(output);
  }
  crossing.insert(results.begin(), results.end());
  try {
    double most = 0;
    for (const std::size_t place : operators) {
      const auto product = product_of(subgraph, subgraph.operators[place]);
      if (!product) continue;
      node.flops = node.flops.value_or(0) + product->flops;
      if (product->flops <= most) continue;
      most = product->flops;
      node.dtype = product->dtype();
      node.category = name_of(product->category);
    }
    node.bytes = bytes_of(subgraph, crossing);
  } catch (const Uncountable&) {
    node.flops.reset();
  }
}

}  // namespace perfhost::tflite
