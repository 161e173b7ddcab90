// A Tensile problem, from its sizes and the name of a kernel that solves it.
#pragma once

#include <string_view>
#include <vector>

#include "common/libraries/rocm/blas.hpp"

namespace perfhost::rocm::tensile {

/// `sizes` are in Tensile's order: M, N, the batch if there is one, K. The transposes come from
/// `kernel_name`, else from `operation`. `call` holds what else is known. A contraction with more
/// indices is no GEMM, and has no shape. Throws Malformed.
BlasKernel describe_contraction(const std::vector<std::string_view>& sizes,
                                std::string_view kernel_name, std::string_view operation,
                                Arguments call, const TypeOption& type);

}  // namespace perfhost::rocm::tensile
