// The log of CUBLAS_LOGINFO_DBG, in which a call takes a line for each argument.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/libraries/rocm/blas.hpp"

namespace perfhost::cublas {

/// `I! cuBLAS (v12.9.2) function cublasStatus_t cublasSgemm_v2(...) called:`
bool opens_call(std::string_view line);

class ApiCall {
 public:
  ApiCall(std::string_view first_line, std::int64_t number);

  /// Whether it is one of the BLAS functions whose work is known, and not set-up.
  bool computes() const { return arguments_.has("function"); }
  std::int64_t line() const { return line_; }

  /// For each line that starts with `i!`.
  void read(std::string_view line);
  /// Throws Malformed.
  rocm::BlasKernel kernel() const;

 private:
  std::string version_, name_;
  std::int64_t line_;
  rocm::Arguments arguments_;
};

}  // namespace perfhost::cublas
