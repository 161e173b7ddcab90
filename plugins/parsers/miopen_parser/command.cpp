#include "command.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <perfhost/error.hpp>
#include <perfhost/model/data_types.hpp>
#include <perfhost/model/operations.hpp>
#include <perfhost/model/shapes.hpp>
#include <perfhost/text.hpp>

#include "common/libraries/rocm/commands.hpp"

namespace perfhost::rocm::miopen {
namespace {

using Pair = std::pair<std::string_view, std::string_view>;

/// Long flags are kept under their short letters, in which case matters.
std::string short_flag(std::string_view flag) {
  constexpr Pair letters[]{{"batchsize", "n"},
                           {"in_channels", "c"},
                           {"out_channels", "k"},
                           {"group_count", "g"},
                           {"mode", "m"},
                           {"forw", "F"},
                           {"back", "b"},
                           {"spatial_dim", "_"},
                           {"pad_mode", "z"},
                           {"iter", "i"},
                           {"in_h", "H"},
                           {"in_w", "W"},
                           {"in_d", "!"},
                           {"D", "!"},
                           {"fil_h", "y"},
                           {"fil_w", "x"},
                           {"fil_d", "@"},
                           {"win_h", "y"},
                           {"win_w", "x"},
                           {"pad_h", "p"},
                           {"pad_w", "q"},
                           {"pad_d", "$"},
                           {"conv_stride_h", "u"},
                           {"conv_stride_w", "v"},
                           {"conv_stride_d", "#"},
                           {"pool_stride_h", "u"},
                           {"pool_stride_w", "v"},
                           {"dilation_h", "l"},
                           {"dilation_w", "j"},
                           {"dilation_d", "^"},
                           {"trans_output_pad_h", "Y"},
                           {"trans_output_pad_w", "X"},
                           {"trans_output_pad_d", "%"}};
  const auto* found = std::ranges::find(letters, flag, &Pair::first);
  return std::string(found != std::end(letters) ? found->second : flag);
}

struct AxisFlags {
  const char *input, *kernel, *padding, *stride, *dilation, *output_padding;
};

constexpr AxisFlags depth{"!", "@", "$", "#", "^", "%"};
constexpr AxisFlags height{"H", "y", "p", "u", "l", "Y"};
constexpr AxisFlags width{"W", "x", "q", "v", "j", "X"};

/// Sizes are 32-bit in the driver, so products of two cannot overflow.
std::int64_t size_of(const Arguments& flags, const char* flag, std::int64_t otherwise,
                     std::int64_t least = 1) {
  if (!flags.has(flag)) return otherwise;
  const std::int64_t size = to_size(fmt::format("-{}", flag), flags.text(flag));
  if (size >= least && size <= INT32_MAX) return size;
  throw Malformed("bad number", fmt::format("-{} is {}, which the driver cannot run", flag, size));
}

model::Axis sliding_axis(const Arguments& flags, const AxisFlags& names, std::int64_t dilation) {
  return {.input = size_of(flags, names.input, 32),
          .kernel = size_of(flags, names.kernel, 3),
          .stride = size_of(flags, names.stride, 1),
          .dilation = dilation,
          .padding = size_of(flags, names.padding, 0, 0)};
}

model::Axis with_output(model::Axis axis, std::optional<std::int64_t> output) {
  if (!(output > 0)) throw Malformed("impossible sizes");
  axis.output = *output;
  return axis;
}

model::Axis convolution_axis(const Arguments& flags, const AxisFlags& names, bool is_transposed) {
  model::Axis axis = sliding_axis(flags, names, size_of(flags, names.dilation, 1) - 1);
  if (is_transposed) {
    const std::int64_t output_padding = size_of(flags, names.output_padding, 0, 0);
    return with_output(axis, model::transposed_output_size(axis, output_padding));
  }
  if (flags.text("z") == "same") {
    const std::int64_t output = (axis.input + axis.stride - 1) / axis.stride;
    axis.padding =
        std::max<std::int64_t>((output - 1) * axis.stride + axis.kernel - axis.input, 0) / 2;
    return with_output(axis, output);
  }
  if (flags.text("z") == "valid") axis.padding = 0;
  return with_output(axis, model::output_size(axis, axis.padding));
}

void describe_convolution(Kernel& kernel, const Arguments& flags, bool is_logged) {
  const std::string_view mode = flags.text("m");
  if (!mode.empty() && mode != "conv" && mode != "trans" && mode != "group" && mode != "dw") {
    throw Malformed("bad argument",
                    fmt::format("-m is {}, but must be conv or trans", in_quotes(mode)));
  }
  const bool is_transposed = mode == "trans";
  model::Convolution convolution{.mb = size_of(flags, "n", 100),
                                 .g = size_of(flags, "g", 1),
                                 .ic = size_of(flags, "c", 3),
                                 .oc = size_of(flags, "k", 32)};
  // For these the library logs one group's channels (ConvArgsForMIOpenDriver).
  if (is_transposed && is_logged) convolution.oc *= convolution.g;
  if (convolution.ic % convolution.g != 0 || convolution.oc % convolution.g != 0) {
    throw Malformed("impossible sizes", "-c and -k must be multiples of -g");
  }
  if (size_of(flags, "_", 2) == 3)
    convolution.axes.push_back(convolution_axis(flags, depth, is_transposed));
  convolution.axes.push_back(convolution_axis(flags, height, is_transposed));
  convolution.axes.push_back(convolution_axis(flags, width, is_transposed));
  kernel.op = is_transposed ? model::op::deconvolution : model::op::convolution;
  kernel.shape = model::format_convolution(convolution);
  kernel.wei_dtype = kernel.src_dtype;
  if (kernel.src_dtype == "s8") kernel.dst_dtype = "s32";
}

/// From `-n -c -H -W`, or from the `--input 8x64x56x56,STRIDES` of later versions.
model::Dims input_dims(const Arguments& flags) {
  model::Dims dims;
  if (flags.has("input")) {
    for (const auto size : split(cut(flags.text("input"), ',').before, 'x')) {
      dims.push_back(to_size("--input", size));
    }
  } else if (flags.has("n") && flags.has("c") && flags.has("H") && flags.has("W")) {
    for (const char* flag : {"n", "c", "!", "H", "W"}) {
      if (flags.has(flag) && flags.text(flag) != "0") dims.push_back(size_of(flags, flag, 1));
    }
  }
  return dims;
}

std::string pooling_shape(const Arguments& flags) {
  const model::Dims dims = input_dims(flags);
  if (dims.size() != 4) return {};
  model::Convolution pooling{.mb = dims[0], .ic = dims[1], .oc = dims[1]};
  for (const AxisFlags& names : {height, width}) {
    model::Axis axis = sliding_axis(flags, names, 0);
    axis.input = dims[2 + pooling.axes.size()];
    pooling.axes.push_back(with_output(axis, model::output_size(axis, axis.padding)));
  }
  return model::format_pooling(pooling);
}

std::string tensor_shape(std::string_view op, const Arguments& flags) {
  const model::Dims dims = input_dims(flags);
  if (dims.empty()) return {};
  if (op != model::op::batch_normalization && op != model::op::lrn) return model::format_dims(dims);
  if (dims.size() != 4 && dims.size() != 5) return {};
  return fmt::format("mb{}ic{}{}ih{}iw{}", dims[0], dims[1],
                     dims.size() == 5 ? fmt::format("id{}", dims[2]) : "", dims[dims.size() - 2],
                     dims.back());
}

/// `-F` is a mask, and 0 stands for all three.
std::vector<std::string> convolution_directions(const Arguments& flags) {
  const std::int64_t mask = size_of(flags, "F", 0, 0);
  if (mask > 7) throw Malformed("bad argument", fmt::format("-F is {}, but must be 0 to 7", mask));
  std::vector<std::string> directions;
  if (mask == 0 || (mask & 1) != 0) directions.emplace_back("forward");
  if (mask == 0 || (mask & 2) != 0) directions.emplace_back("backward_data");
  if (mask == 0 || (mask & 4) != 0) directions.emplace_back("backward_weights");
  return directions;
}

std::string other_direction(std::string_view op, const Arguments& flags) {
  const std::string_view forward = flags.text("F");
  if (op != model::op::batch_normalization)
    return forward == "1" ? "forward" : (forward == "2" ? "backward_data" : "");
  return flags.text("b") == "1" ? "backward" : "forward";
}

/// Takes the type off a name such as `convbfp16` or `bnormfp16fp32`.
std::string_view consume_type(std::string_view& operation) {
  constexpr Pair suffixes[]{{"bfp16", "bf16"},  {"fp16", "f16"}, {"bfp8", "f8_e5m2"},
                            {"fp8", "f8_e4m3"}, {"int8", "s8"},  {"fp64", "f64"}};
  for (const auto& [suffix, type] : suffixes) {
    const std::size_t at = operation.find(suffix);
    if (at == std::string_view::npos) continue;
    operation = operation.substr(0, at);
    return type;
  }
  return "f32";
}

}  // namespace

Command describe_command(const std::vector<std::string_view>& words, std::string_view prefix) {
  constexpr Pair kinds[]{
      {"pool", model::op::pooling},  {"bnorm", model::op::batch_normalization},
      {"activ", model::op::eltwise}, {"softmax", model::op::softmax},
      {"lrn", model::op::lrn},       {"layernorm", model::op::layer_normalization}};
  const Arguments flags = parse_flags(words, short_flag);
  Command command;
  Kernel& kernel = command.kernel;
  kernel.library = "miopen";
  kernel.engine = "gpu";
  std::string_view operation = words.front();
  kernel.native_op = operation;
  kernel.src_dtype = kernel.dst_dtype = consume_type(operation);
  kernel.dtype = model::dtype_class(kernel.src_dtype);

  if (operation == "conv") {
    const bool is_logged = contains(prefix, "LogCmd") || contains(prefix, "miopenConv");
    describe_convolution(kernel, flags, is_logged);
    command.directions = convolution_directions(flags);
  } else {
    const auto* kind = std::ranges::find(kinds, operation, &Pair::first);
    kernel.op = kind != std::end(kinds) ? std::string(kind->second) : to_lower(operation);
    if (kernel.op == model::op::pooling) {
      kernel.shape = pooling_shape(flags);
    } else if (kind != std::end(kinds)) {
      kernel.shape = tensor_shape(kernel.op, flags);
    }
    command.directions = {other_direction(kernel.op, flags)};
    // By default the driver runs a batch normalisation once, and the others ten times.
    command.is_timed_once =
        flags.has("i") ? flags.text("i") == "1" : kernel.op == model::op::batch_normalization;
  }
  // Old logs have no -F, but start with the name of the function that was called.
  const std::size_t function = prefix.rfind("miopen");
  if (function != std::string_view::npos && !flags.has("F")) {
    std::string direction = direction_in(cut(prefix.substr(function), ':').before);
    if (!direction.empty()) command.directions = {std::move(direction)};
  }
  return command;
}

std::string direction_in(std::string_view text) {
  if (contains(text, "Forward")) return "forward";
  if (!contains(text, "Backward")) return {};
  if (contains(text, "Weights")) return "backward_weights";
  return contains(text, "Batch") ? "backward" : "backward_data";
}

}  // namespace perfhost::rocm::miopen
