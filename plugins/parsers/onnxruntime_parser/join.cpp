#include "join.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/model/data_types.hpp>
#include <perfhost/model/operations.hpp>
#include <perfhost/number.hpp>
#include <set>

#include "common/base/text.hpp"
#include "common/model/operators.hpp"
#include "common/model/tensors.hpp"

namespace perfhost::onnxruntime {
namespace {

using model::Dims;

std::string op_of(const ModelNode& node) {
  return model::op_of(model::Framework::onnxruntime, node.type);
}

bool is_size(std::int64_t size) { return size >= 0 && size < std::int64_t{1} << 30U; }

/// Nothing unless the node's window gives the output. Both tensors have their channels first.
std::optional<std::vector<model::Axis>> axes_of(const ModelNode& node, const Dims& x,
                                                const Dims& window, const Dims& y) {
  if (x.size() != window.size() + 2 || y.size() != x.size()) return std::nullopt;
  std::vector<model::Axis> axes;
  for (std::size_t i = 0; i < window.size(); ++i) {
    const std::int64_t dilation = node.attribute("dilations", i, 1);
    model::Axis axis{x[i + 2],  y[i + 2],
                     window[i], node.attribute("strides", i, 1),
                     0,         node.attribute("pads", i, 0)};
    std::int64_t far = node.attribute("pads", window.size() + i, 0);
    if (!std::ranges::all_of(
            Dims{axis.input, axis.output, axis.kernel, axis.stride, dilation, axis.padding, far},
            is_size))
      return std::nullopt;
    axis.dilation = dilation - 1;
    if (node.auto_pad.starts_with("SAME")) {
      const std::int64_t all = std::max<std::int64_t>(
          ((axis.output - 1) * axis.stride) + ((axis.kernel - 1) * dilation) + 1 - axis.input, 0);
      axis.padding = node.auto_pad == "SAME_UPPER" ? all / 2 : all - (all / 2);
      far = all - axis.padding;
    }
    if (node.attribute("ceil_mode", 0, 0) != 0) far += axis.stride - 1;
    if (model::output_size(axis, far) != axis.output) return std::nullopt;
    axes.push_back(axis);
  }
  return axes;
}

/// A profile does not say where the channels are.
std::array<std::pair<Dims, Dims>, 2> layouts_of(const Dims& x, const Dims& y) {
  return {{{x, y}, {channels_first(x), channels_first(y)}}};
}

std::optional<model::Operand> weights_of(const ModelFile& file, const ModelNode& node) {
  const std::size_t place = node.type.starts_with("QLinear") || node.type == "QGemm" ? 3 : 1;
  return place < node.inputs.size() ? file.constant(node.inputs[place]) : std::nullopt;
}

/// Empty if the node does not fit. Blocked layouts pad the channels, which is no work of the model.
std::string convolution_shape(const ModelNode& node, const Dims& w, const Dims& input,
                              const Dims& output, bool is_blocked) {
  const std::int64_t groups = node.attribute("group", 0, 1);
  if (w.size() < 3 || !is_size(groups) || !std::ranges::all_of(w, is_size)) return {};
  const auto fits = [&](std::int64_t seen, std::int64_t own) {
    return seen == own || (is_blocked && seen > own && seen - own < 16);
  };
  for (const auto& [x, y] : layouts_of(input, output)) {
    if (op_of(node) == model::op::deconvolution) {
      if (std::string shape = model::convolution_shape(x, w, y, true); !shape.empty()) return shape;
      continue;
    }
    const auto axes = axes_of(node, x, {w.begin() + 2, w.end()}, y);
    if (axes && fits(x[1], w[1] * groups) && fits(y[1], w[0]))
      return model::format_convolution({x[0], groups, w[1] * groups, w[0], *axes});
  }
  return {};
}

/// A node without a name gets a new one when it is rewritten, and only its sizes then place it.
void join_unnamed(const ModelFile& file, const Dims& input, const Dims& output,
                  NodeKernel& kernel) {
  std::set<std::pair<std::string, std::string_view>> fitting;
  for (const ModelNode& node : file.nodes()) {
    const auto weights =
        !node.is_named && op_of(node) == kernel.op ? weights_of(file, node) : std::nullopt;
    const std::string shape =
        weights ? convolution_shape(node, weights->dims, input, output, false) : "";
    if (!shape.empty()) fitting.emplace(shape, weights->type);
  }
  if (fitting.size() == 1) std::tie(kernel.shape, kernel.wei_dtype) = *fitting.begin();
}

void join_convolution(const ModelFile& file, const ModelNode& node, const Dims& input,
                      const Dims& output, NodeKernel& kernel) {
  const auto weights = weights_of(file, node);
  if (!weights) return;
  const std::string shape =
      convolution_shape(node, weights->dims, input, output, contains(kernel.name, "_nchwc"));
  // The optimiser may also fold a padding into the node, or turn its weights.
  if (shape.empty() && !kernel.shape.empty()) return;
  if (shape.empty() && weights->dims.size() == input.size()) {
    for (const auto& [x, y] : layouts_of(input, output)) {
      if (kernel.shape.empty() &&
          x[1] / std::max<std::int64_t>(weights->dims[1], 1) == node.attribute("group", 0, 1))
        kernel.shape = model::convolution_shape(x, weights->dims, y, false);
    }
  } else {
    kernel.shape = shape;
  }
  if (kernel.shape.empty()) {
    throw wrong_model(file, fmt::format("the weights {} of its node {} do not make {} of {}",
                                        model::format_dims(weights->dims), in_quotes(node.name),
                                        model::format_dims(output), model::format_dims(input)));
  }
  if (kernel.wei_dtype.empty()) kernel.wei_dtype = weights->type;
}

void join_pooling(const ModelNode& node, const Dims& input, const Dims& output,
                  NodeKernel& kernel) {
  const auto window = node.attributes.find("kernel_shape");
  if (window == node.attributes.end()) return;
  for (const auto& [x, y] : layouts_of(input, output)) {
    if (const auto axes = axes_of(node, x, window->second, y); axes && x[1] == y[1])
      kernel.shape = model::format_pooling({x[0], 1, x[1], x[1], *axes});
  }
}

void check_types(const ModelFile& file, const ModelNode& node, const NodeKernel& kernel) {
  const auto weights = model::multiplies(kernel.op) ? weights_of(file, node) : std::nullopt;
  const bool lacks_integers =
      weights && kernel.native_op.starts_with('Q') && weights->type == "f32";
  if (!lacks_integers) return;
  throw wrong_model(file, fmt::format("its node {} has weights of f32, where the profile has a {}",
                                      in_quotes(node.name), printable(kernel.native_op)));
}

}  // namespace

const ModelNode* origin_of(const ModelFile& file, std::string_view name) {
  if (const ModelNode* node = file.node_named(name)) return node;
  if (const std::size_t token = name.rfind("_token_"); token != std::string_view::npos) {
    name = name.substr(0, token);
    if (const ModelNode* node = file.node_named(name)) return node;
  }
  if (!consume_suffix(name, "_nchwc")) return nullptr;
  // It is named after its result, which may be that of the activation or sum that it took in.
  const ModelNode* node = file.producer_of(name);
  for (int step = 0; step < 4 && node != nullptr && !node->inputs.empty(); ++step) {
    if (op_of(*node) != model::op::eltwise && op_of(*node) != model::op::batch_normalization) break;
    node = file.producer_of(node->inputs.front());
  }
  return node;
}

void join_model(const ModelFile& file, const Dims& input, const Dims& output, NodeKernel& kernel) {
  const ModelNode* node = origin_of(file, kernel.name);
  const bool has_axes = input.size() > 2 && output.size() == input.size();
  if (node == nullptr) {
    if (has_axes && model::is_convolution(kernel.op) && kernel.shape.empty())
      join_unnamed(file, input, output, kernel);
    return;
  }
  if (op_of(*node) != kernel.op) {
    const bool is_itself = node->name == kernel.name &&
                           model::is_convolution(kernel.op) != model::is_convolution(op_of(*node));
    if (!is_itself) return;
    throw wrong_model(
        file, fmt::format("its node {} is a {}, and the profile's a {}", in_quotes(node->name),
                          printable(node->type), printable(kernel.native_op)));
  }
  check_types(file, *node, kernel);
  if (has_axes && model::is_convolution(kernel.op)) {
    join_convolution(file, *node, input, output, kernel);
  } else if (has_axes && kernel.op == model::op::pooling && kernel.shape.empty()) {
    join_pooling(*node, input, output, kernel);
  } else if (node->type == "MatMulNBits") {
    if (node->attribute("bits", 0, 4) == 8) kernel.wei_dtype = "u8";
  } else if (const auto weights =
                 kernel.op == model::op::matmul ? weights_of(file, *node) : std::nullopt) {
    if (kernel.wei_dtype.empty() && model::dtype_class(weights->type) == kernel.dtype)
      kernel.wei_dtype = weights->type;
  }
}

Error wrong_model(const ModelFile& file, std::string_view fact) {
  return Error(
      fmt::format("{} is not the model of this profile: {}; give the file that the session loaded, "
                  "or wrote to optimized_model_filepath",
                  in_quotes(file.name()), fact));
}

}  // namespace perfhost::onnxruntime
