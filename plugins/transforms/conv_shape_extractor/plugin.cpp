#include <algorithm>
#include <array>
#include <perfhost/transform.hpp>

#include "common/model/convolution.hpp"
#include "common/model/work.hpp"

namespace perfhost::model {
namespace {

/// Pairs of an output position and a tap that fall on the input, not on padding.
double useful_taps(const Axis& axis) {
  constexpr std::int64_t max_loop_count = std::int64_t{1} << 20;
  // A pair (o, k) reads position o * stride + k * (dilation + 1) - padding. That is symmetric, so
  // the loop is over the shorter range, and the matches in the other follow by division.
  struct Range {
    std::int64_t count, step;
  };
  Range outer{axis.kernel, sum(axis.dilation, 1)};
  Range inner{axis.output, axis.stride};
  if (inner.count < outer.count) std::swap(inner, outer);
  if (outer.count > max_loop_count) Uncountable::throw_too_large();

  const auto positions_below = [&](std::int64_t limit) {
    return limit <= 0 ? 0 : std::min(inner.count, ((limit - 1) / inner.step) + 1);
  };
  double taps = 0;
  for (std::int64_t i = 0; i < outer.count; ++i) {
    const std::int64_t first = sum(axis.padding, -product({i, outer.step}));
    taps += static_cast<double>(positions_below(sum(first, axis.input)) - positions_below(first));
  }
  return taps;
}

struct ConvShapeExtractor {
  static constexpr About about{
      "conv_shape_extractor", "Counts the work of convolutions and deconvolutions",
      "Reads the `shape` of records whose `op` is `convolution` or `deconvolution`, in one to "
      "three "
      "dimensions, and fills only nulls. An axis that a convolution lacks has size 1.\n\n"
      "`macs` is dense, as frameworks count; `useful_flops` leaves out taps on padding, as "
      "benchdnn "
      "does. `bytes` is the input, the weights and the output, once each. Bias and fused "
      "operations "
      "are not counted. The `direction` `backward` stands for both gradients and counts twice. A "
      "shape that cannot be read, or whose products overflow, gives nulls and a warning."};

  struct Out {
    std::int64_t mb = 0, g = 0, ic = 0, oc = 0;
    std::array<Axis, 3> axes;
    GemmWork work;
    double useful_flops = 0;
    std::optional<double> bytes;

    void declare(auto& column) {
      auto& [depth, height, width] = axes;
      column("mb", mb, "images in the batch");
      column("g", g, "groups");
      column("ic", ic, "input channels, over all groups");
      column("oc", oc, "output channels, over all groups");
      column("id", depth.input, "input depth");
      column("od", depth.output, "output depth");
      column("kd", depth.kernel, "kernel depth");
      column("sd", depth.stride, "stride in depth");
      column("dd", depth.dilation, "gaps between taps in depth; 0 is dense");
      column("pd", depth.padding, "padding at the front");
      column("ih", height.input, "input height");
      column("oh", height.output, "output height");
      column("kh", height.kernel, "kernel height");
      column("sh", height.stride, "stride in height");
      column("dh", height.dilation, "gaps between taps in height; 0 is dense");
      column("ph", height.padding, "padding at the top");
      column("iw", width.input, "input width");
      column("ow", width.output, "output width");
      column("kw", width.kernel, "kernel width");
      column("sw", width.stride, "stride in width");
      column("dw", width.dilation, "gaps between taps in width; 0 is dense");
      column("pw", width.padding, "padding at the left");
      work.declare(column);
      column("useful_flops", useful_flops);
      column("bytes", bytes);
    }
  };

  explicit ConvShapeExtractor(Binder& binder) { add_extractor<Problem, Out>(binder, count); }

  [[gnu::flatten]] static std::optional<Out> count(const Problem& problem) {
    const bool transposed = problem.op == op::deconvolution;
    if (!transposed && problem.op != op::convolution) return std::nullopt;
    const auto [mb, g, ic, oc, axes] = readable(parse_convolution(problem.shape));
    Out out{mb, g, ic, oc};
    std::ranges::copy_backward(axes, out.axes.end());

    const auto volume = [&](std::int64_t Axis::* size) {
      return product({out.axes[0].*size, out.axes[1].*size, out.axes[2].*size});
    };
    const std::int64_t inputs = product({mb, volume(&Axis::input)});
    const std::int64_t outputs = product({mb, volume(&Axis::output)});
    const std::int64_t taps = volume(&Axis::kernel);
    // A convolution gathers its taps for each output; a deconvolution scatters them from each
    // input.
    const Gemm forward = transposed ? Gemm{g, inputs, product({oc / g, taps}), ic / g}
                                    : Gemm{g, outputs, oc / g, product({ic / g, taps})};
    out.work = GemmWork::of_layer(forward, problem);

    const Gemm one_tap{g, mb, oc / g, ic / g};
    out.useful_flops = GemmWork::of_layer(one_tap, problem).flops;
    for (Axis axis : axes) {
      if (transposed) std::swap(axis.input, axis.output);
      out.useful_flops *= useful_taps(axis);
    }

    out.bytes = bytes_of({{product({inputs, ic}), problem.src_type()},
                          {product({oc, ic / g, taps}), problem.wei_type()},
                          {product({outputs, oc}), problem.dst_type()}},
                         passes_of(problem));
    return out;
  }
};

}  // namespace
}  // namespace perfhost::model

PERFHOST_TRANSFORM(perfhost::model::ConvShapeExtractor)
