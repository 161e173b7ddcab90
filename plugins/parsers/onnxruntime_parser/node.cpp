#include "node.hpp"

#include <algorithm>
#include <array>
#include <perfhost/model/data_types.hpp>
#include <perfhost/model/operations.hpp>
#include <perfhost/text.hpp>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/transform.hpp>
#include <utility>
#include <vector>

#include "common/formats/chrome_trace/json.hpp"
#include "common/model/operators.hpp"
#include "common/model/tensors.hpp"
#include "common/model/work.hpp"
#include "join.hpp"

namespace perfhost::onnxruntime {
namespace {

using model::Dims;

using Tensor = model::Operand;
using Tensors = std::vector<Tensor>;

std::string_view type_named(std::string_view native) {
  static constexpr std::pair<std::string_view, std::string_view> types[]{
      {"float", "f32"},
      {"double", "f64"},
      {"float16", "f16"},
      {"mlfloat16", "f16"},
      {"bfloat16", "bf16"},
      {"int8", "s8"},
      {"uint8", "u8"},
      {"int16", "s16"},
      {"uint16", "u16"},
      {"int32", "s32"},
      {"uint32", "u32"},
      {"int64", "s64"},
      {"uint64", "u64"},
      {"bool", "boolean"},
      {"int4x2", "s4"},
      {"uint4x2", "u4"},
      {"float8e4m3fn", "f8_e4m3"},
      {"float8e4m3fnuz", "f8_e4m3"},
      {"float8e5m2", "f8_e5m2"},
      {"float8e5m2fnuz", "f8_e5m2"}};
  const std::string lower = to_lower(native);
  for (const auto& [name, common] : types) {
    if (name == lower) return common;
  }
  return {};
}

/// None if any is unreadable, since the rest would move up.
Tensors parse_tensors(std::string_view text) {
  const trace::Json list = trace::parse_json(text);
  Tensors tensors;
  for (const trace::Json& item : list.items) {
    auto dims = item[0].sizes();
    if (!dims) return {};
    tensors.push_back({std::move(*dims), type_named(item[0].key)});
  }
  return tensors;
}

std::string format_sizes(const Tensors& tensors) {
  return model::format_tensors(tensors | ranges::views::transform(&Tensor::dims) |
                               ranges::to_vector);
}

/// The first input after the first with so many axes: scales, zero points and biases have fewer.
const Tensor* second_operand(const Tensors& inputs, std::size_t min_rank) {
  const auto found = std::find_if(inputs.begin() + 1, inputs.end(), [&](const Tensor& tensor) {
    return tensor.dims.size() >= min_rank;
  });
  return found != inputs.end() ? &*found : nullptr;
}

/// Whether a convolution can give so large an output, if each window touches the input.
bool can_give(const Dims& input, const Dims& filter, const Dims& output) {
  for (std::size_t axis = 2; axis < input.size(); ++axis) {
    if (output[axis] - input[axis] >= filter[axis]) return false;
  }
  return true;
}

void describe_convolution(const Tensors& inputs, const Dims& y, NodeKernel& kernel) {
  const Dims& x = inputs.front().dims;
  const Tensor* weights = second_operand(inputs, 3);
  if (weights == nullptr) return;
  const Dims& w = weights->dims;
  if (x.size() != w.size() || y.size() != w.size()) return;
  kernel.wei_dtype = weights->type;
  const bool is_transposed = kernel.op == model::op::deconvolution;
  // The layout is an attribute too, so it is the one in which the channels agree. Where they do in
  // several, it is one that needs no window to lie wholly on padding.
  std::vector<std::array<Dims, 3>> layouts{
      {channels_first(x), w, channels_first(y)},
      {channels_first(x), channels_first(w), channels_first(y)}};
  if (!kernel.native_op.starts_with("Nhwc")) layouts.insert(layouts.begin(), {x, w, y});
  std::ranges::stable_partition(layouts, [&](const std::array<Dims, 3>& layout) {
    const auto& [input, filter, output] = layout;
    return is_transposed ? can_give(output, filter, input) : can_give(input, filter, output);
  });
  for (const auto& [input, filter, output] : layouts) {
    if (kernel.shape.empty())
      kernel.shape = model::convolution_shape(input, filter, output, is_transposed);
  }
}

Dims with_last(Dims dims, std::initializer_list<std::int64_t> sizes) {
  dims.insert(dims.end(), sizes);
  return dims;
}

/// The output gives M and N, and the first input K, so the weights are not needed.
std::string product_shape(const Dims& a, const Tensor* b, const Dims& y) {
  const bool b_is_vector = y.size() < a.size();
  if (a.empty() || (b_is_vector && b != nullptr)) return {};
  if (b_is_vector) return model::matmul_shape(with_last(y, {a.back()}), {a.back()});
  const std::int64_t m = a.size() == 1 ? 1 : y[y.size() - 2];
  const bool a_is_transposed = a.size() > 1 && a[a.size() - 2] != m;
  if (m == 0 || (a_is_transposed && a.back() != m)) return {};
  const std::int64_t k = a_is_transposed ? a[a.size() - 2] : a.back();
  const std::int64_t n = y.back();
  Dims batches;
  if (b != nullptr) {
    const auto matrix = b->dims.end() - 2;
    if (std::minmax(matrix[0], matrix[1]) != std::minmax(k, n)) return {};
    if (model::element_count({b->dims.begin(), matrix}) != 1)
      batches.assign(b->dims.begin(), matrix);
  }
  if (batches.empty()) return model::matmul_shape(with_last({y.begin(), y.end() - 1}, {k}), {k, n});
  const Dims left = a.size() == 1 ? a : with_last({a.begin(), a.end() - 2}, {m, k});
  // FusedMatMul may move the batch's axes too; the output then tells how many products there are.
  std::string shape = model::matmul_shape(left, with_last(batches, {k, n}));
  if (!shape.empty()) return shape;
  return model::matmul_shape(with_last({y.begin(), y.end() - 1}, {k}), with_last(batches, {k, n}));
}

void describe_product(const Tensors& inputs, const Dims& y, NodeKernel& kernel) {
  const std::string& type = kernel.native_op;
  const Dims& a = inputs.front().dims;
  const Tensor* b = second_operand(inputs, 2);
  if (type == "MatMulNBits") {
    kernel.wei_dtype = "u4";  // by default; the weights, if listed, are a blob
    kernel.shape = product_shape(a, nullptr, y);
    return;
  }
  // Where the weights are left out, a bias with two axes takes their place.
  const bool may_be_bias = contains(type, "Gemm");
  if (b != nullptr) kernel.wei_dtype = b->type;
  kernel.shape = product_shape(a, may_be_bias ? nullptr : b, y);
  if (type == "DynamicQuantizeMatMul") {
    kernel.dtype = "int8";
    if (b == nullptr) kernel.wei_dtype = "s8";
  }
}

void describe_global_pooling(const Dims& x, const Dims& y, NodeKernel& kernel) {
  if (x.size() < 3 || y.size() != x.size()) return;
  const Dims input = y[1] == x[1] ? x : channels_first(x);
  kernel.shape =
      model::pooling_shape(input, {input.begin() + 2, input.end()}, {{1}, {0}, {1}}, false);
}

void describe_work(const Tensors& inputs, const Tensor& output, NodeKernel& kernel) {
  const std::string& op = kernel.op;
  const Dims& x = inputs.front().dims;
  if (model::is_convolution(op)) {
    describe_convolution(inputs, output.dims, kernel);
  } else if (op == model::op::matmul) {
    describe_product(inputs, output.dims, kernel);
  } else if (op == model::op::pooling && contains(kernel.native_op, "Global")) {
    describe_global_pooling(x, output.dims, kernel);
  } else if (op == model::op::binary) {
    const std::size_t second = kernel.native_op.starts_with("QLinear") ? 3 : 1;
    if (second >= inputs.size()) return;
    kernel.wei_dtype = inputs[second].type;
    kernel.shape = model::format_tensors({x, inputs[second].dims});
  } else if (op == model::op::concat && kernel.native_op == "Concat") {
    kernel.shape = kernel.input_dims;
  } else if (op == model::op::reduction && output.dims.size() == x.size()) {
    kernel.shape = model::format_tensors({x, output.dims});
  } else if (op == model::op::eltwise || op == model::op::softmax || op == model::op::reorder ||
             op.ends_with("_normalization")) {
    kernel.shape = model::format_dims(x);
  }
}

std::optional<double> total_bytes(const Tensors& tensors) {
  std::vector<model::Tensor> counted;
  for (const auto& [dims, type] : tensors) {
    const auto elements = model::element_count(dims);
    if (!elements) return std::nullopt;
    counted.push_back({*elements, type});
  }
  return model::bytes_of(counted);
}

/// The tensors that a node reads and writes, where its shape does not tell them. None for others.
Tensors traffic_of(const NodeKernel& kernel, Tensors inputs, const Tensors& outputs) {
  const std::string& type = kernel.native_op;
  if (contains(type, "Skip") && kernel.op == model::op::layer_normalization) {
    inputs.resize(std::min<std::size_t>(inputs.size(), 2));  // the rest are scales and biases
    // The second and third outputs are statistics, and the fourth is the sum.
    inputs.push_back(outputs.front());
    if (outputs.size() > 1 && outputs.back().dims == outputs.front().dims)
      inputs.push_back(outputs.back());
    return inputs;
  }
  if (type.starts_with("Gather") || type == "Slice") {
    inputs.front().dims = outputs.front().dims;  // only what it takes is read
  } else if (kernel.shape.empty() &&
             (kernel.op == model::op::pooling || kernel.op == model::op::reduction ||
              kernel.op == model::op::resampling || type == "Pad" || type == "Expand" ||
              type == "Tile")) {
    inputs.resize(1);
  } else if (kernel.op != model::op::sum && type != "Where" && type != "Split") {
    return {};
  }
  inputs.insert(inputs.end(), outputs.begin(), outputs.end());
  return inputs;
}

}  // namespace

Dims channels_first(Dims dims) {
  std::rotate(dims.begin() + 1, dims.end() - 1, dims.end());
  return dims;
}

NodeKernel describe_node(std::string_view name, std::string_view type, std::string_view inputs,
                         std::string_view outputs, const ModelFile* file) {
  NodeKernel kernel;
  kernel.name = name;
  kernel.native_op = type;
  kernel.op = model::op_of(model::Framework::onnxruntime, type);
  if (model::is_convolution(kernel.op)) kernel.direction = "forward";
  const Tensors in = parse_tensors(inputs);
  const Tensors out = parse_tensors(outputs);
  kernel.input_dims = format_sizes(in);
  kernel.output_dims = format_sizes(out);
  if (!in.empty()) kernel.src_dtype = in.front().type;
  if (!out.empty()) kernel.dst_dtype = out.front().type;
  kernel.dtype = model::dtype_class(kernel.src_dtype);
  if (in.empty() || out.empty()) return kernel;
  describe_work(in, out.front(), kernel);
  if (file != nullptr) join_model(*file, in.front().dims, out.front().dims, kernel);
  if (const Tensors traffic = traffic_of(kernel, in, out); !traffic.empty())
    kernel.bytes = total_bytes(traffic);
  if (kernel.shape.empty() && !kernel.bytes) kernel.operands = model::format_operands(in);
  return kernel;
}

}  // namespace perfhost::onnxruntime
