// Reads the shape of a convolution or deconvolution, such as
// g2mb1_ic4oc8_ih9oh4kh3sh2dh0ph0_iw9ow4kw3sw2dw0pw0.
#pragma once

#include <optional>
#include <perfhost/model/shapes.hpp>
#include <string_view>

namespace perfhost::model {

/// Nothing unless the text gives every size, and they are possible.
std::optional<Convolution> parse_convolution(std::string_view shape);

}  // namespace perfhost::model
