#include "layers.hpp"

#include <simdjson.h>

#include <numeric>
#include <perfhost/model/classify.hpp>
#include <perfhost/model/data_types.hpp>
#include <perfhost/model/shapes.hpp>

#include "common/base/text.hpp"

namespace perfhost::trtexec {
namespace {

using Json = simdjson::simdjson_result<simdjson::dom::element>;
using model::Dims;

std::string_view text_of(const Json& json) {
  std::string_view text;
  return json.get(text) == simdjson::SUCCESS ? text : "";
}

/// Empty if a size is dynamic, or absurd.
Dims dims_of(const Json& json) {
  Dims dims;
  simdjson::dom::array sizes;
  if (json.get(sizes) != simdjson::SUCCESS) return {};
  for (const simdjson::dom::element size : sizes) {
    if (size.get(dims.emplace_back()) != simdjson::SUCCESS || dims.back() < 0 ||
        dims.back() >= std::int64_t{1} << 31)
      return {};
  }
  return dims;
}

/// From free text, such as `Row major linear FP16 format`.
std::string_view type_in(std::string_view description) {
  constexpr std::pair<std::string_view, std::string_view> types[]{
      {"bfloat16", "bf16"}, {"bf16", "bf16"},   {"fp32", "f32"}, {"fp16", "f16"}, {"half", "f16"},
      {"fp8", "f8_e4m3"},   {"fp4", "f4_e2m1"}, {"uint8", "u8"}, {"int8", "s8"},  {"int4", "s4"},
      {"int32", "s32"},     {"int64", "s64"},   {"bool", "u8"},  {"float", "f32"}};
  const std::string lower = to_lower(description);
  for (const auto& [word, type] : types) {
    if (contains(lower, word)) return type;
  }
  return {};
}

std::vector<model::Operand> tensors_of(const Json& json) {
  std::vector<model::Operand> tensors;
  simdjson::dom::array items;
  if (json.get(items) != simdjson::SUCCESS) return {};
  for (const simdjson::dom::element item : items)
    tensors.push_back({dims_of(item["Dimensions"]), type_in(text_of(item["Format/Datatype"]))});
  return tensors;
}

double elements_of(const Dims& dims) {
  return std::accumulate(dims.begin(), dims.end(), 1.0, [](double all, std::int64_t size) {
    return all * static_cast<double>(size);
  });
}

std::optional<double> bytes_of(const std::vector<model::Operand>& inputs,
                               const std::vector<model::Operand>& outputs) {
  double bytes = 0;
  for (const auto* tensors : {&inputs, &outputs}) {
    for (const auto& [dims, type] : *tensors) {
      const auto bits = model::bits_of(type);
      if (dims.empty() || !bits) return std::nullopt;
      bytes += elements_of(dims) * *bits / 8;
    }
  }
  return bytes;
}

/// `prefix` leads the keys where pooling is fused, after which the output is not the convolution's.
std::string convolution_shape(const Json& layer, const std::string& prefix, const Dims& input,
                              const Dims& output, bool is_transposed) {
  const auto sizes = [&](const char* key) { return dims_of(layer[prefix + key]); };
  const Dims kernel = sizes("Kernel");
  if (input.size() != kernel.size() + 2 || output.size() != input.size()) return {};
  model::Convolution convolution{input[0], 1, input[1], output[1]};
  if (layer[prefix + "Groups"].get(convolution.g) != simdjson::SUCCESS) convolution.g = 1;
  for (std::size_t i = 0; i < kernel.size(); ++i) {
    const auto size = [&](const char* key, std::int64_t usual) {
      return sizes(key).size() == kernel.size() ? sizes(key)[i] : usual;
    };
    model::Axis axis{input[i + 2],      output[i + 2],           kernel[i],
                     size("Stride", 1), size("Dilation", 1) - 1, size("PrePadding", 0)};
    if (!prefix.empty() && !is_transposed) {
      const auto own = model::output_size(axis, size("PostPadding", axis.padding));
      if (!own) return {};
      axis.output = *own;
    }
    convolution.axes.push_back(axis);
  }
  return model::format_convolution(convolution);
}

/// A `gemm` lists no weights. They follow if all but the last size of its input and result agree.
std::string product_shape(const std::vector<model::Operand>& inputs, const Dims& output) {
  const Dims& input = inputs.front().dims;
  if (input.size() < 2 || output.size() < 2 || input.back() == 0 || output.back() == 0) return {};
  const double rows = elements_of(output) / static_cast<double>(output.back());
  if (rows >= 0x1p53 || elements_of(input) / static_cast<double>(input.back()) != rows) return {};
  if (inputs.size() > 1 && inputs[1].dims.size() == input.size()) {
    const Dims& second = inputs[1].dims;
    if (second[second.size() - 2] == input.back() && second.back() == output.back())
      return model::format_tensors({input, second});
  }
  return model::format_gemm(1, static_cast<std::int64_t>(rows), output.back(), input.back());
}

std::string op_of(std::string_view kind, std::string_view name) {
  constexpr std::pair<std::string_view, std::string_view> kinds[]{
      {"deconv", model::op::deconvolution},  {"conv", model::op::convolution},
      {"gemm", model::op::matmul},           {"matrixmultiply", model::op::matmul},
      {"fullyconnected", model::op::matmul}, {"reformat", model::op::reorder},
      {"pool", model::op::pooling},          {"softmax", model::op::softmax},
      {"pointwise", model::op::eltwise},     {"elementwise", model::op::eltwise},
      {"activation", model::op::eltwise},    {"scale", model::op::eltwise},
      {"reduce", model::op::reduction},      {"resize", model::op::resampling},
      {"shuffle", model::op::reshape},       {"noop", model::op::reshape}};
  const std::string spelling = model::spelling_of(kind);
  for (const auto& [word, op] : kinds) {
    if (contains(spelling, word)) return std::string(op);
  }
  return spelling.empty() ? op_named(name) : spelling;
}

LayerKernel kernel_of(const Json& layer) {
  LayerKernel kernel;
  const std::string_view parameters = text_of(layer["ParameterType"]);
  const std::string prefix = parameters == "ConvActPool" ? "Conv" : "";
  kernel.native_op = text_of(layer["LayerType"]);
  kernel.op = op_of(parameters.empty() ? kernel.native_op : parameters, text_of(layer["Name"]));
  kernel.impl = text_of(layer["TacticName"]);
  const std::vector<model::Operand> inputs = tensors_of(layer["Inputs"]);
  const std::vector<model::Operand> outputs = tensors_of(layer["Outputs"]);
  if (inputs.empty() || outputs.empty()) return kernel;
  kernel.src_dtype = inputs[0].type;
  kernel.dst_dtype = outputs[0].type;
  if (model::multiplies(kernel.op))
    kernel.wei_dtype = type_in(text_of(layer[prefix + "Weights"]["Type"]));
  if (model::multiplies(kernel.op) && kernel.wei_dtype.empty()) kernel.wei_dtype = kernel.src_dtype;
  kernel.dtype = model::dtype_class(kernel.wei_dtype.empty() ? kernel.src_dtype : kernel.wei_dtype);
  if (kernel.dtype == "f32" && model::runs_in_tf32(kernel.impl)) kernel.dtype = "tf32";
  if (model::is_convolution(kernel.op)) {
    kernel.direction = "forward";
    kernel.shape = convolution_shape(layer, prefix, inputs[0].dims, outputs[0].dims,
                                     kernel.op == model::op::deconvolution);
  } else if (kernel.op == model::op::matmul) {
    kernel.shape = product_shape(inputs, outputs[0].dims);
  } else if (kernel.op != model::op::reshape && model::find_operation(kernel.op) != nullptr) {
    kernel.bytes = bytes_of(inputs, outputs);  // what is fused into an opaque layer has weights too
  }
  return kernel;
}

}  // namespace

bool is_layer_file(std::string_view head) {
  head = trim(head);
  return consume(head, "{") &&
         (trim(head).starts_with("\"Layers\"") ||
          (trim(head).starts_with("\"Bindings\"") && contains(head, "\"Layers\"")));
}

std::optional<Layers> read_layers(std::string_view text) {
  consume(text, "\uFEFF");
  simdjson::dom::parser parser;
  simdjson::dom::array items;
  if (parser.parse(to_utf8(text))["Layers"].get(items) != simdjson::SUCCESS) return std::nullopt;
  Layers layers;
  for (simdjson::dom::element item : items) {
    const Json layer(
        std::move(item));  // NOLINT(*-move-const-arg): the constructor takes nothing else
    layers.try_emplace(std::string(layer.is_string() ? text_of(layer) : text_of(layer["Name"])),
                       layer.is_string() ? LayerKernel() : kernel_of(layer));
  }
  return layers;
}

std::string op_named(std::string_view name) {
  if (name.starts_with("Reformatting CopyNode")) return std::string(model::op::reorder);
  return name.starts_with("PWN(") ? std::string(model::op::eltwise) : "layer";
}

}  // namespace perfhost::trtexec
