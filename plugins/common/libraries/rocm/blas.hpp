// The record of a BLAS call, which rocBLAS, hipBLASLt and Tensile share.
#pragma once

#include <cstdint>
#include <optional>
#include <perfhost/records.hpp>
#include <string>
#include <string_view>

#include "common/libraries/rocm/arguments.hpp"

namespace perfhost::rocm {

struct BlasKernel : Kernel {
  std::optional<std::int64_t> batch, m, n, k;
  std::optional<double> macs, flops, bytes;
  std::string trans_a, trans_b, alpha, beta;
  std::optional<std::int64_t> lda, ldb, ldc, ldd;
  std::string compute_type;
  std::string problem;
  std::string variant;
  std::optional<double> logged_gflops, clock_ghz;
  std::optional<std::int64_t> solution_index;
  std::optional<std::int64_t> compute_units;

  void declare(auto& column) {
    Kernel::declare(column);
    column("batch", batch);
    column("m", m);
    column("n", n);
    column("k", k);
    column("macs", macs);
    column("flops", flops);
    column("bytes", bytes);
    column("trans_a", trans_a, "N, T or C: whether A is transposed, or conjugated too");
    column("trans_b", trans_b, "the same for B");
    column("alpha", alpha, "factor of the product; text, since it may be complex",
           ColumnRole::other);
    column("beta", beta, "factor of C; a profile log writes 2 for all but 0, 1 and -1",
           ColumnRole::other);
    column("lda", lda, "leading dimension of A");
    column("ldb", ldb, "leading dimension of B");
    column("ldc", ldc, "leading dimension of C");
    column("ldd", ldd, "leading dimension of D");
    column("compute_type", compute_type, "type of the sums, where the log names it");
    column("problem", problem, "function, transposes, MxNxK and batch; the same in every format");
    column("variant", variant, "`name=value` words that tell calls of one problem apart");
    column("logged_gflops", logged_gflops, "the speed that the benchmark printed", Fold::mean);
    column("solution_index", solution_index, "the library's number for the kernel");
    column("compute_units", compute_units, "compute units of the GPU, where the log gives them");
    column("clock_ghz", clock_ghz);
  }
};

using BlasRecords = Records<BlasKernel>;

/// The name under which describe_call() looks for a flag, column or key, however it is spelt.
std::string argument_name(std::string_view spelling);

/// The type in memory for `f32_r`, `s`, `fp16_r` and the like, under the name that records use.
std::string memory_type(std::string_view spelling);

/// Throws Malformed. `precision` is the type of the operands that have none of their own.
BlasKernel describe_call(std::string_view library, const Arguments& arguments);

/// The milliseconds of a time that a benchmark printed. Throws Malformed for that of a failed run.
double measured_ms(double microseconds, std::optional<double> gflops);

/// The option that gives a type to records that name none.
struct TypeOption {
  std::optional<std::string> dtype;

  void declare(auto& option) {
    option("dtype", dtype,
           "type of the records that name none: f64, f32, tf32, f16, bf16, f8, f6, f4, "
           "int8, c32 or c64, or the library's spelling, such as f32_r");
  }
  /// Throws OptionError for a type that is not known.
  void check() const;
  /// Unless the arguments name the type of their inputs.
  void apply(Arguments& arguments) const;
};

}  // namespace perfhost::rocm
