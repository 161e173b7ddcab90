// Reads shapes that list tensors by their sizes, such as 2x3x4 or 128x256:256x64.
#pragma once

#include <cstdint>
#include <optional>
#include <perfhost/model/shapes.hpp>
#include <string_view>
#include <vector>

namespace perfhost::model {

/// At least one tensor of at least one size each, none negative; else nothing.
std::optional<std::vector<Dims>> parse_tensors(std::string_view shape);

/// Reads what format_operands() writes. The types view `text`.
std::optional<std::vector<Operand>> parse_operands(std::string_view text);

/// Without the axes whose stride is 0, along which one stored value stands for all. As they are if
/// the strides are of another number of axes.
Dims stored_dims(Dims dims, const Dims& strides);

/// Aligns the sizes at the right and stretches those that are 1. Nothing if others differ.
std::optional<Dims> broadcast(const Dims& a, const Dims& b);

}  // namespace perfhost::model
