// Shapes that list tensors by their sizes, such as 2x3x4 or 128x256:256x64.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::shapes {

using Dims = std::vector<std::int64_t>;

/// At least one tensor of at least one size each, none negative; else nothing.
std::optional<std::vector<Dims>> parse_tensors(std::string_view shape);

/// A scalar, which has no sizes, is `1`.
std::string format_dims(const Dims& dims);
std::string format_tensors(const std::vector<Dims>& tensors);
/// `MxK:KxN`, or `BxMxK:BxKxN` unless the batch is 1.
std::string format_gemm(std::int64_t batch, std::int64_t m, std::int64_t n, std::int64_t k);

/// Aligns the sizes at the right and stretches those that are 1. Nothing if others differ.
std::optional<Dims> broadcast(const Dims& a, const Dims& b);

}  // namespace perfhost::shapes
