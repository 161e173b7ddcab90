// Writes the column `shape`, from which the extractors count a record's work. Empty text is null.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <perfhost/number.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace perfhost {
namespace model {

using Dims = std::vector<std::int64_t>;

/// `2x3x4`, for an operation on one tensor. A scalar, which has no sizes, is `1`.
inline std::string format_dims(const Dims& dims) {
  std::string text;
  for (const std::int64_t size : dims) {
    if (!text.empty()) text += 'x';
    append_number(text, size);
  }
  return dims.empty() ? "1" : text;
}

/// `2x3:1x3`, for the inputs of `binary` and `concat`, or the input and result of `reduction`.
inline std::string format_tensors(const std::vector<Dims>& tensors) {
  std::string text;
  for (const Dims& dims : tensors) {
    if (!text.empty()) text += ':';
    text += format_dims(dims);
  }
  return text;
}

/// For `matmul`: `MxK:KxN`, or `BxMxK:BxKxN` unless the batch is 1.
inline std::string format_gemm(std::int64_t batch, std::int64_t m, std::int64_t n, std::int64_t k) {
  if (batch == 1) return format_tensors({{m, k}, {k, n}});
  return format_tensors({{batch, m, k}, {batch, k, n}});
}

/// For `sdpa`. Each tensor is [..., heads, positions, head size].
inline std::string format_attention(const Dims& query, Dims key, const Dims& value) {
  if (query.size() < 2 || key.size() < 2 || value.size() < 2) return {};
  std::swap(key[key.size() - 2], key.back());
  return format_tensors({query, key, value});
}

/// Attention over sequences of several lengths, packed together or held in a paged cache.
struct PackedAttention {
  std::int64_t queries = 0;  ///< tokens, over all sequences
  std::int64_t keys = 0;     ///< the same, with those in the cache
  std::int64_t query_heads = 1;
  std::int64_t key_heads = 1;
  std::int64_t key_size = 0;
  std::int64_t value_size = 0;
  std::int64_t pairs = 0;  ///< of a query and a key that it sees, in one head
};

/// A layer of gated experts, each with three matrices of `hidden` by `inner`.
struct Experts {
  std::int64_t tokens = 0;
  std::int64_t hidden = 0;
  std::int64_t inner = 0;
  std::int64_t count = 1;
  std::int64_t top_k = 1;  ///< experts for each token
};

/// A tensor with its type in memory, which is empty if unknown.
struct Operand {
  Dims dims;
  std::string_view type = {};
};

/// For the column `operands`: `8x64:bf16 64:f32`.
inline std::string format_operands(const std::vector<Operand>& operands) {
  std::string text;
  for (const auto& [dims, type] : operands) {
    text.append(text.empty() ? "" : " ").append(format_dims(dims));
    if (!type.empty()) text.append(":").append(type);
  }
  return text;
}

/// `input` and `output` are those of the forward pass, of a deconvolution too.
struct Axis {
  std::int64_t input = 1;
  std::int64_t output = 1;
  std::int64_t kernel = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 0;  ///< gaps between taps, so one less than frameworks say
  std::int64_t padding = 0;   ///< at the front; that at the far end follows from the rest
};

struct Convolution {
  std::int64_t mb = 1;
  std::int64_t g = 1;
  std::int64_t ic = 1;          ///< over all groups
  std::int64_t oc = 1;          ///< over all groups
  std::vector<Axis> axes = {};  ///< width; height and width; or depth, height and width
};

inline constexpr std::string_view axis_letters = "dhw";

}  // namespace model

namespace detail {

inline std::string keyed_size(std::string key, std::int64_t size) {
  append_number(key, size);
  return key;
}

inline std::string keyed_sizes(std::initializer_list<std::pair<const char*, std::int64_t>> sizes) {
  std::string text;
  for (const auto& [key, size] : sizes) text += keyed_size(key, size);
  return text;
}

inline std::string with_axes(std::string text, const std::vector<model::Axis>& axes) {
  if (axes.empty() || axes.size() > model::axis_letters.size()) return {};
  std::size_t position = model::axis_letters.size() - axes.size();
  for (const auto& [input, output, kernel, stride, dilation, padding] : axes) {
    const char letter = model::axis_letters[position++];
    text += '_';
    for (const auto& [key, size] : {std::pair{'i', input},
                                    {'o', output},
                                    {'k', kernel},
                                    {'s', stride},
                                    {'d', dilation},
                                    {'p', padding}}) {
      text += keyed_size({key, letter}, size);
    }
  }
  return text;
}

/// The inputs that a window spans. Nothing if a size is so large that the sums might overflow.
inline std::optional<std::int64_t> window_extent(const model::Axis& axis, std::int64_t extra) {
  constexpr std::int64_t max_size = (std::int64_t{1} << 31) - 1;
  for (const std::int64_t size :
       {axis.input, axis.kernel, axis.stride, axis.dilation + 1, axis.padding, extra}) {
    if (size < -max_size || size > max_size) return std::nullopt;
  }
  return ((axis.kernel - 1) * (axis.dilation + 1)) + 1;
}

}  // namespace detail

namespace model {

/// For `convolution` and `deconvolution`: `g2mb1_ic4oc8_ih9oh4kh3sh2dh0ph0_iw9ow4kw3sw2dw0pw0`.
/// Empty unless there are one to three axes.
inline std::string format_convolution(const Convolution& convolution) {
  using detail::keyed_size;
  const auto& [mb, g, ic, oc, axes] = convolution;
  const std::string groups = g == 1 ? "" : keyed_size("g", g);
  return detail::with_axes(
      groups + keyed_size("mb", mb) + keyed_size("_ic", ic) + keyed_size("oc", oc), axes);
}

/// For `pooling`, which has no groups and keeps its channels.
inline std::string format_pooling(const Convolution& pooling) {
  using detail::keyed_size;
  return detail::with_axes(keyed_size("mb", pooling.mb) + keyed_size("ic", pooling.ic),
                           pooling.axes);
}

/// For `sdpa`: `tq6tk9_hq32hk8_dk128dv128_pairs24`.
inline std::string format_attention(const PackedAttention& attention) {
  const auto& [tq, tk, hq, hk, dk, dv, pairs] = attention;
  return detail::keyed_sizes({{"tq", tq},
                              {"tk", tk},
                              {"_hq", hq},
                              {"hk", hk},
                              {"_dk", dk},
                              {"dv", dv},
                              {"_pairs", pairs}});
}

/// For `moe`: `mb16ic2048oc768_experts128topk8`.
inline std::string format_experts(const Experts& experts) {
  const auto& [mb, ic, oc, count, top_k] = experts;
  return detail::keyed_sizes(
      {{"mb", mb}, {"ic", ic}, {"oc", oc}, {"_experts", count}, {"topk", top_k}});
}

/// What `output` is in a convolution with the other sizes of `axis`, if there is one.
inline std::optional<std::int64_t> output_size(const Axis& axis, std::int64_t far_padding) {
  const auto extent = detail::window_extent(axis, far_padding);
  if (!extent || axis.stride < 1) return std::nullopt;
  const std::int64_t room = axis.input + axis.padding + far_padding - *extent;
  return room >= 0 ? std::optional((room / axis.stride) + 1) : std::nullopt;
}

/// The same for a deconvolution, to whose far end `output_padding` is added.
inline std::optional<std::int64_t> transposed_output_size(const Axis& axis,
                                                          std::int64_t output_padding) {
  const auto extent = detail::window_extent(axis, output_padding);
  if (!extent) return std::nullopt;
  const std::int64_t size =
      ((axis.input - 1) * axis.stride) - (2 * axis.padding) + *extent + output_padding;
  return size > 0 ? std::optional(size) : std::nullopt;
}

}  // namespace model
}  // namespace perfhost
