#include "node.hpp"

#include <algorithm>
#include <perfhost/text.hpp>
#include <utility>
#include <vector>

#include "common/formats/chrome_trace/json.hpp"
#include "common/model/convolution.hpp"
#include "common/model/data_type.hpp"
#include "common/model/dims.hpp"
#include "common/model/operators.hpp"
#include "common/model/sizes.hpp"

namespace perfhost::onnxruntime {
namespace {

using shapes::Dims;
using trace::elements;

struct Tensor {
  std::string_view type;
  Dims dims;
};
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
    tensors.push_back({type_named(item[0].key), std::move(*dims)});
  }
  return tensors;
}

std::string format_sizes(const Tensors& tensors) {
  std::vector<Dims> all;
  for (const Tensor& tensor : tensors) all.push_back(tensor.dims);
  return shapes::format_tensors(all);
}

/// The first input after the first with so many axes: scales, zero points and biases have fewer.
const Tensor* second_operand(const Tensors& inputs, std::size_t least_rank) {
  const auto found = std::find_if(inputs.begin() + 1, inputs.end(), [&](const Tensor& tensor) {
    return tensor.dims.size() >= least_rank;
  });
  return found != inputs.end() ? &*found : nullptr;
}

std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

/// The likeliest stride and padding that give these sizes. The work does not depend on them.
shapes::Axis guess_axis(std::int64_t input, std::int64_t output, std::int64_t kernel) {
  const auto padding_for = [&](std::int64_t stride) {
    return std::max<std::int64_t>(0, ((output - 1) * stride) + kernel - input);
  };
  std::int64_t stride = divide_up(input, output);
  if (padding_for(stride) >= kernel)
    stride = (std::max(input - kernel, std::int64_t{0}) / output) + 1;
  return {input, output, kernel, stride, 0, divide_up(padding_for(stride), 2)};
}

shapes::Axis guess_transposed_axis(std::int64_t input, std::int64_t output, std::int64_t kernel) {
  const std::int64_t stride =
      input > 1 && output > kernel ? divide_up(output - kernel, input - 1) : 1;
  const std::int64_t padding = ((input - 1) * stride) + kernel - output;
  return {input, output, kernel, stride, 0, divide_up(std::max<std::int64_t>(padding, 0), 2)};
}

Dims channels_first(Dims dims) {
  std::rotate(dims.begin() + 1, dims.end() - 1, dims.end());
  return dims;
}

/// All are channels first: `w` is [out, in / groups, ...], or transposed [in, out / groups, ...].
std::string convolution_shape(const Dims& x, const Dims& w, const Dims& y, bool transposed) {
  const std::int64_t grouped = transposed ? y[1] : x[1];
  if (w[0] != (transposed ? x[1] : y[1]) || grouped % w[1] != 0) return {};
  shapes::Convolution convolution{x[0], grouped / w[1], x[1], y[1]};
  if (w[0] % convolution.g != 0) return {};
  for (std::size_t i = 2; i < x.size(); ++i) {
    convolution.axes.push_back((transposed ? guess_transposed_axis : guess_axis)(x[i], y[i], w[i]));
  }
  return shapes::format_convolution(convolution);
}

void describe_convolution(const Tensors& inputs, const Dims& y, NodeKernel& kernel) {
  const Dims& x = inputs.front().dims;
  const Tensor* weights = second_operand(inputs, 3);
  if (weights == nullptr) return;
  const Dims& w = weights->dims;
  const auto is_usable = [](std::int64_t size) { return size > 0 && trace::is_axis_size(size); };
  for (const Dims* dims : {&x, &w, &y}) {
    if (dims->size() != w.size() || !std::ranges::all_of(*dims, is_usable)) return;
  }
  kernel.wei_dtype = weights->type;
  const auto attempt = [&](const Dims& input, const Dims& filter, const Dims& output) {
    if (!kernel.shape.empty()) return;
    kernel.shape = convolution_shape(input, filter, output, kernel.op == "deconvolution");
  };
  // The layout is an attribute too, so it is the one in which the channels agree.
  if (!kernel.native_op.starts_with("Nhwc")) attempt(x, w, y);
  attempt(channels_first(x), w, channels_first(y));
  attempt(channels_first(x), channels_first(w), channels_first(y));
}

/// The output gives M and N, and the first input K, so the weights are not needed.
std::string product_shape(const Dims& a, const Tensor* b, const Dims& y) {
  const bool b_is_vector = y.size() < a.size();
  if (a.empty() || (b_is_vector && b != nullptr)) return {};
  const std::int64_t n = b_is_vector ? 1 : y.back();
  const auto rows = elements({y.begin(), y.end() - (b_is_vector ? 0 : 1)});
  if (!rows) return {};
  if (b_is_vector) return shapes::format_gemm(1, *rows, n, a.back());
  const std::int64_t m = a.size() == 1 ? 1 : y[y.size() - 2];
  const bool a_is_transposed = a.size() > 1 && a[a.size() - 2] != m;
  if (m == 0 || (a_is_transposed && a.back() != m)) return {};
  const std::int64_t k = a_is_transposed ? a[a.size() - 2] : a.back();
  if (b == nullptr) return shapes::format_gemm(1, *rows, n, k);

  const auto matrix = b->dims.end() - 2;
  if (std::minmax(matrix[0], matrix[1]) != std::minmax(k, n)) return {};
  const bool is_batched = elements({b->dims.begin(), matrix}) != 1;
  return is_batched ? shapes::format_gemm(*rows / m, m, n, k) : shapes::format_gemm(1, *rows, n, k);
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
  shapes::Convolution pooling{input[0], 1, input[1], input[1]};
  for (std::size_t i = 2; i < input.size(); ++i) pooling.axes.push_back({input[i], 1, input[i]});
  kernel.shape = shapes::format_pooling(pooling);
}

void describe_work(const Tensors& inputs, const Tensor& output, NodeKernel& kernel) {
  const std::string& op = kernel.op;
  const Dims& x = inputs.front().dims;
  if (op == "convolution" || op == "deconvolution") {
    describe_convolution(inputs, output.dims, kernel);
  } else if (op == "matmul") {
    describe_product(inputs, output.dims, kernel);
  } else if (op == "pooling" && contains(kernel.native_op, "Global")) {
    describe_global_pooling(x, output.dims, kernel);
  } else if (op == "binary") {
    const std::size_t second = kernel.native_op.starts_with("QLinear") ? 3 : 1;
    if (second >= inputs.size()) return;
    kernel.wei_dtype = inputs[second].type;
    kernel.shape = shapes::format_tensors({x, inputs[second].dims});
  } else if (op == "concat" && kernel.native_op == "Concat") {
    kernel.shape = kernel.input_dims;
  } else if (op == "reduction" && output.dims.size() == x.size()) {
    kernel.shape = shapes::format_tensors({x, output.dims});
  } else if (op == "eltwise" || op == "softmax" || op == "reorder" ||
             op.ends_with("_normalization")) {
    kernel.shape = shapes::format_dims(x);
  }
}

}  // namespace

NodeKernel describe_node(std::string_view type, std::string_view inputs, std::string_view outputs) {
  NodeKernel kernel;
  kernel.native_op = type;
  kernel.op = operators::op_of(operators::Framework::onnxruntime, type);
  if (kernel.op == "convolution" || kernel.op == "deconvolution") kernel.direction = "forward";
  const Tensors in = parse_tensors(inputs);
  const Tensors out = parse_tensors(outputs);
  kernel.input_dims = format_sizes(in);
  kernel.output_dims = format_sizes(out);
  if (!in.empty()) kernel.src_dtype = in.front().type;
  if (!out.empty()) kernel.dst_dtype = out.front().type;
  kernel.dtype = shapes::dtype_class(kernel.src_dtype);
  if (!in.empty() && !out.empty()) describe_work(in, out.front(), kernel);
  return kernel;
}

}  // namespace perfhost::onnxruntime
