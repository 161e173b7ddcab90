// From the tensors that a framework lists for an operator to its `shape`. A log may give sizes of
// any magnitude; where they overflow or do not fit each other, the shape is empty.
#pragma once

#include <cstdint>
#include <optional>
#include <perfhost/model/shapes.hpp>
#include <string>

namespace perfhost::model {

/// The product of the sizes, unless it overflows.
std::optional<std::int64_t> element_count(const Dims& sizes);

/// By the rules of numpy.matmul: a vector is one row or column, and batches broadcast.
std::string matmul_shape(Dims a, Dims b);

/// Each has a value for each axis, or one for all.
struct Window {
  Dims stride;
  Dims padding;
  Dims dilation;  ///< 1 is dense
};

/// `x` is [N, C, ...], and `w` is [out, in / groups, ...]. With `output_padding` it is a transposed
/// convolution, and `w` is [in, out / groups, ...].
std::string convolution_shape(const Dims& x, const Dims& w, std::int64_t groups,
                              const Window& window, const std::optional<Dims>& output_padding);

/// The same from the result `y`, with the likeliest window. The work does not depend on that guess.
std::string convolution_shape(const Dims& x, const Dims& w, const Dims& y, bool is_transposed);

/// `x` is [N, C, ...]. With `rounds_up`, a last window that the input does not fill counts too.
std::string pooling_shape(const Dims& x, const Dims& kernel, const Window& window, bool rounds_up);

}  // namespace perfhost::model
