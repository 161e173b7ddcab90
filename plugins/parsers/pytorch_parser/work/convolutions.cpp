#include <algorithm>
#include <perfhost/model/operations.hpp>

#include "common/model/convolution.hpp"
#include "common/model/tensors.hpp"
#include "models.hpp"
#include "traffic.hpp"

namespace perfhost::pytorch {
namespace {

/// Where a convolution has its arguments.
struct ConvolutionPlaces {
  std::size_t x, w, stride, padding, dilation, groups;
};

// The three orders in which PyTorch lists a window.
constexpr ConvolutionPlaces stride_first(std::size_t x, std::size_t w, std::size_t at) {
  return {x, w, at, at + 1, at + 2, at + 3};
}
constexpr ConvolutionPlaces padding_first(std::size_t x, std::size_t w, std::size_t at) {
  return {x, w, at + 1, at, at + 2, at + 3};
}
/// `transposed` and `output_padding` stand before the groups.
constexpr ConvolutionPlaces with_transposition(std::size_t x, std::size_t at) {
  return {x, x + 1, at, at + 1, at + 2, at + 5};
}

Work convolution_work(const Arguments& arguments, const ConvolutionPlaces& at,
                      const std::optional<model::Dims>& output_padding) {
  Work work = typed(arguments, at.x, at.w);
  work.is_transposed = output_padding.has_value();
  if (const auto groups = arguments.number(at.groups)) {
    const model::Window window{arguments.numbers(at.stride), arguments.numbers(at.padding),
                               arguments.numbers(at.dilation)};
    work.shape = model::convolution_shape(arguments.tensor(at.x), arguments.tensor(at.w), *groups,
                                          window, output_padding);
  }
  return work;
}

Work forward_convolution(const Arguments& arguments, const ConvolutionPlaces& at,
                         const std::optional<model::Dims>& output_padding = {}) {
  Work work = convolution_work(arguments, at, output_padding);
  const auto convolution = model::parse_convolution(work.shape);
  if (!convolution) return work;
  model::Dims result{convolution->mb, convolution->oc};
  for (const model::Axis& axis : convolution->axes) result.push_back(axis.output);
  return with_strides(std::move(work), arguments, {at.x, at.w}, result);
}

std::optional<model::Dims> output_padding_of(const Arguments& arguments,
                                             const ConvolutionPlaces& at) {
  if (arguments.number(at.groups - 2) != 1) return std::nullopt;
  return arguments.numbers(at.groups - 1);
}

Work general_convolution(const Arguments& arguments) {
  constexpr ConvolutionPlaces at = with_transposition(0, 3);
  return forward_convolution(arguments, at, output_padding_of(arguments, at));
}

/// After the groups comes which gradients are wanted: of the input, the weights and the bias.
Work convolution_backward(const Arguments& arguments) {
  constexpr ConvolutionPlaces at = with_transposition(1, 4);
  Work work = convolution_work(arguments, at, output_padding_of(arguments, at));
  const model::Dims wanted = arguments.numbers(at.groups + 1);
  if (wanted.size() != 3 || (wanted[0] == 0 && wanted[1] == 0)) {
    work.shape.clear();
  } else if (wanted[0] != wanted[1]) {
    work.direction = wanted[0] != 0 ? "backward_data" : "backward_weights";
  }
  const double passes = work.direction.empty() ? 2 : 1;
  return with_strides(std::move(work), arguments, {0, at.x, at.w}, {}, passes);
}

Work transposed_pointwise(const Arguments& arguments) {
  return forward_convolution(arguments, {0, 1, 5, 3, 6, 7}, arguments.numbers(4));
}

WorkReader convolution(ConvolutionPlaces at) {
  return [at](const Arguments& arguments) { return forward_convolution(arguments, at); };
}

/// The overload that adds a further tensor to the result has its window one place later.
WorkReader fused_convolution(ConvolutionPlaces plain, ConvolutionPlaces adding) {
  return [=](const Arguments& arguments) {
    const bool adds = arguments.numbers(std::min(plain.stride, plain.padding)).empty();
    return forward_convolution(arguments, adds ? adding : plain);
  };
}

}  // namespace

WorkModels convolution_models() {
  WorkModels models{
      {"aten::conv1d aten::conv2d aten::conv3d", convolution(stride_first(0, 1, 3)), wrapper},
      {"aten::convolution aten::_convolution", general_convolution},
      {"aten::convolution_backward", convolution_backward},
      {"aten::cudnn_convolution", convolution(padding_first(0, 1, 2))},
      {"aten::miopen_convolution aten::mkldnn_convolution", convolution(padding_first(0, 1, 3))},
      {"aten::cudnn_convolution_relu aten::miopen_convolution_relu",
       convolution(stride_first(0, 1, 3))},
      {"aten::cudnn_convolution_add_relu aten::miopen_convolution_add_relu",
       convolution(stride_first(0, 1, 5))},
      {"mkldnn::_convolution_pointwise",
       fused_convolution(padding_first(0, 1, 3), padding_first(0, 2, 4))},
      {"mkldnn::_convolution_pointwise_", convolution(padding_first(1, 2, 4))},
      {"mkldnn::_convolution_transpose_pointwise", transposed_pointwise},
      {"onednn::qconv*_pointwise", fused_convolution(stride_first(0, 3, 7), stride_first(0, 3, 8))},
  };
  for (WorkModel& each : models) {
    each.reads_values = true;
    each.op = model::op::convolution;
  }
  return models;
}

}  // namespace perfhost::pytorch
