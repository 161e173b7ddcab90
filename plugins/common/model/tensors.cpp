#include "common/model/tensors.hpp"

#include <algorithm>

#include "common/model/dims.hpp"

namespace perfhost::model {
namespace {

/// Whether it can be a length, a stride or a padding along one axis. Sums and products of two such
/// do not overflow.
bool is_axis_size(std::int64_t size) { return size >= 0 && size < std::int64_t{1} << 30U; }

/// The sizes after the batch and the channels.
Dims spatial(const Dims& dims) { return {dims.begin() + 2, dims.end()}; }

/// Gives `values` one for each axis, where one value stands for all. False if they do not fit.
bool spread_over(Dims& values, std::size_t axes) {
  if (values.size() == 1) values.resize(axes, values.front());
  return values.size() == axes && std::ranges::all_of(values, is_axis_size);
}

/// With all sizes but the outputs. None if the lists do not fit `x`.
std::vector<Axis> axes_of(const Dims& x, Dims kernel, Window window) {
  Dims input = spatial(x);
  for (Dims* values : {&input, &kernel, &window.stride, &window.padding, &window.dilation}) {
    if (!spread_over(*values, x.size() - 2)) return {};
  }
  std::vector<Axis> axes;
  for (std::size_t i = 0; i < input.size(); ++i) {
    if (window.dilation[i] < 1) return {};
    axes.push_back(
        {input[i], 1, kernel[i], window.stride[i], window.dilation[i] - 1, window.padding[i]});
  }
  return axes;
}

/// A convolution without its axes, if the channels of `x` and `w` agree.
std::optional<Convolution> channels_of(const Dims& x, const Dims& w, std::int64_t groups,
                                       bool is_transposed) {
  const auto grouped = element_count({w[1], groups});
  if (!grouped || x[1] != (is_transposed ? w[0] : *grouped)) return std::nullopt;
  return Convolution{x[0], groups, x[1], is_transposed ? *grouped : w[0]};
}

std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

Axis guess_axis(std::int64_t input, std::int64_t output, std::int64_t kernel) {
  const auto padding_for = [&](std::int64_t stride) {
    return std::max<std::int64_t>(0, ((output - 1) * stride) + kernel - input);
  };
  std::int64_t stride = divide_up(input, output);
  if (padding_for(stride) >= kernel)
    stride = (std::max(input - kernel, std::int64_t{0}) / output) + 1;
  return {input, output, kernel, stride, 0, divide_up(padding_for(stride), 2)};
}

Axis guess_transposed_axis(std::int64_t input, std::int64_t output, std::int64_t kernel) {
  const std::int64_t stride =
      input > 1 && output > kernel ? divide_up(output - kernel, input - 1) : 1;
  const std::int64_t padding = ((input - 1) * stride) + kernel - output;
  return {input, output, kernel, stride, 0, divide_up(std::max<std::int64_t>(padding, 0), 2)};
}

}  // namespace

std::optional<std::int64_t> element_count(const Dims& sizes) {
  std::int64_t count = 1;
  for (const std::int64_t size : sizes) {
    if (__builtin_mul_overflow(count, size, &count)) return std::nullopt;
  }
  return count;
}

std::string matmul_shape(Dims a, Dims b) {
  if (a.empty() || b.empty()) return {};
  if (a.size() == 1) a.insert(a.begin(), 1);
  if (b.size() == 1) b.push_back(1);
  const std::int64_t k = a.back();
  if (k != b[b.size() - 2]) return {};
  if (b.size() == 2) {
    const auto m = element_count({a.begin(), a.end() - 1});
    return m ? format_gemm(1, *m, b.back(), k) : "";
  }
  const Dims a_stack(a.begin(), a.end() - 2);
  const Dims b_stack(b.begin(), b.end() - 2);
  const auto batches = broadcast(a_stack, b_stack);
  const auto batch = batches ? element_count(*batches) : std::nullopt;
  if (!batch) return {};
  const std::int64_t m = a[a.size() - 2];
  const std::int64_t n = b.back();
  const std::int64_t a_count = element_count(a_stack).value_or(0);
  const std::int64_t b_count = element_count(b_stack).value_or(0);
  if (a_count == *batch && b_count == *batch) return format_gemm(*batch, m, n, k);
  // An operand that is broadcast keeps its own count, since it is read only once.
  if (a_count == 1 || b_count == 1) return format_tensors({{a_count, m, k}, {b_count, k, n}});
  for (Dims* dims : {&a, &b}) dims->insert(dims->begin(), batches->size() + 2 - dims->size(), 1);
  return format_tensors({a, b});
}

std::string convolution_shape(const Dims& x, const Dims& w, std::int64_t groups,
                              const Window& window, const std::optional<Dims>& output_padding) {
  if (x.size() < 3 || x.size() != w.size()) return {};
  auto convolution = channels_of(x, w, groups, output_padding.has_value());
  Dims extra = output_padding.value_or(Dims{0});
  if (!convolution || !spread_over(extra, x.size() - 2)) return {};
  convolution->axes = axes_of(x, spatial(w), window);
  for (std::size_t i = 0; i < convolution->axes.size(); ++i) {
    Axis& axis = convolution->axes[i];
    const auto output =
        output_padding ? transposed_output_size(axis, extra[i]) : output_size(axis, axis.padding);
    if (!output) return {};
    axis.output = *output;
  }
  return format_convolution(*convolution);
}

std::string convolution_shape(const Dims& x, const Dims& w, const Dims& y, bool is_transposed) {
  const auto is_usable = [](std::int64_t size) { return size > 0 && is_axis_size(size); };
  for (const Dims* dims : {&x, &w, &y}) {
    if (dims->size() != w.size() || w.size() < 3 || !std::ranges::all_of(*dims, is_usable))
      return {};
  }
  auto convolution = channels_of(x, w, (is_transposed ? y[1] : x[1]) / w[1], is_transposed);
  if (!convolution || convolution->oc != y[1] || w[0] % convolution->g != 0) return {};
  for (std::size_t i = 2; i < x.size(); ++i) {
    convolution->axes.push_back(
        (is_transposed ? guess_transposed_axis : guess_axis)(x[i], y[i], w[i]));
  }
  return format_convolution(*convolution);
}

std::string pooling_shape(const Dims& x, const Dims& kernel, const Window& window, bool rounds_up) {
  if (x.size() < 3) return {};
  Convolution pooling{x[0], 1, x[1], x[1], axes_of(x, kernel, window)};
  for (Axis& axis : pooling.axes) {
    const auto output = output_size(axis, axis.padding + (rounds_up ? axis.stride - 1 : 0));
    if (!output) return {};
    // No window may start in the far padding.
    const bool is_beyond = rounds_up && ((*output - 1) * axis.stride) - axis.padding >= axis.input;
    axis.output = *output - (is_beyond ? 1 : 0);
  }
  return format_pooling(pooling);
}

}  // namespace perfhost::model
