// The BLAS functions whose work can be counted.
#pragma once

#include <string>
#include <string_view>

#include "common/libraries/rocm/arguments.hpp"

namespace perfhost::rocm {

struct BlasSizes {
  double m = 0;
  double n = 0;
  double k = 0;
  bool is_complex = false;
  bool is_transposed = false;  ///< A is
  bool is_left = false;        ///< A is on the left
};

/// Of one member of a batch.
struct BlasWork {
  double flops = 0;
  double elements = 0;  ///< that must be read or written
};

struct BlasFunction {
  std::string_view name;
  /// In the order of the call, which is that of rocBLAS's trace. `*` is a pointer.
  std::string_view parameters;
  BlasWork (*work)(const BlasSizes&);  ///< null for gemm, which is a model::Gemm

  bool takes(std::string_view parameter) const;
};

/// Null for a function that is not known.
const BlasFunction* find_function(std::string_view name);

/// A name such as `gemm_strided_batched_ex`, taken apart.
struct FunctionName {
  explicit FunctionName(std::string_view name);

  std::string_view stem;
  bool is_batched = false;
  bool is_strided = false;
  bool is_extended = false;  ///< takes a type for each operand
};

/// The function that prints these columns, for results that do not name it; empty if several do.
std::string function_of_columns(const Arguments& row);

}  // namespace perfhost::rocm
