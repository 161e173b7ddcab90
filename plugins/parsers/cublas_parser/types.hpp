// NVIDIA's names of types, in the spelling of the shared BLAS record.
#pragma once

#include <string>
#include <string_view>

namespace perfhost::cublas {

/// For `CUDA_R_16BF` or `R_16BF`. Empty if it is unknown.
std::string_view operand_type(std::string_view name);

/// For `CUBLAS_COMPUTE_32F_FAST_TF32` or `COMPUTE_32F`; old versions give an operand's type.
std::string_view compute_type(std::string_view name);

}  // namespace perfhost::cublas
