// The work of a model's operators.
#pragma once

#include <cstddef>
#include <span>

#include "emit.hpp"
#include "model_file.hpp"

namespace perfhost::tflite {

/// Sets the types and the shape of a product, and the bytes of any other operator. `node` has its
/// `op` already.
void describe_operator(const Subgraph& subgraph, const ModelOperator& op, Node& node);

/// For operators that run as one: the flops of their products, and the bytes that enter and leave.
/// `results` are the tensors that leave.
void describe_partition(const Subgraph& subgraph, std::span<const std::size_t> operators,
                        std::span<const std::size_t> results, Node& node);

}  // namespace perfhost::tflite
