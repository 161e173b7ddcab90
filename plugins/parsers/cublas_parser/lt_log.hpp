// The log of CUBLASLT_LOG_LEVEL, which has a line for each call.
#pragma once

#include <string_view>

#include "common/libraries/rocm/blas.hpp"

namespace perfhost::cublas {

bool is_lt_line(std::string_view line);

/// Other lines repeat a product's descriptors, so only these count.
bool traces_product(std::string_view line);

/// Throws Malformed.
rocm::BlasKernel product_in(std::string_view line, const rocm::BlasRecords& records);

}  // namespace perfhost::cublas
