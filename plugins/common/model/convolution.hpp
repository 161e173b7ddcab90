// The shape of a convolution, deconvolution or pooling, such as
// g2mb1_ic4oc8_ih9oh4kh3sh2dh0ph0_iw9ow4kw3sw2dw0pw0.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::shapes {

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
  std::int64_t ic = 1;     ///< over all groups
  std::int64_t oc = 1;     ///< over all groups
  std::vector<Axis> axes;  ///< width; height and width; or depth, height and width
};

/// Nothing unless the text gives every size, and they are possible.
std::optional<Convolution> parse_convolution(std::string_view shape);

/// Both give empty text, which is null, unless there are one to three axes.
std::string format_convolution(const Convolution& convolution);
std::string format_pooling(const Convolution& pooling);

/// What `output` is in a convolution with the other sizes of `axis`, if there is one.
std::optional<std::int64_t> output_size(const Axis& axis, std::int64_t far_padding);

}  // namespace perfhost::shapes
