#include "common/libraries/rocm/blas_functions.hpp"

#include <algorithm>
#include <perfhost/text.hpp>

#include "common/base/text.hpp"
#include "common/model/work.hpp"

namespace perfhost::rocm {
namespace {

// The flops are those of rocBLAS's clients/include/flops.hpp, so that speeds agree with its own.

double multiply_add(const BlasSizes& s) { return model::flops_of(1, s.is_complex); }
double order_of_a(const BlasSizes& s) { return s.is_left ? s.m : s.n; }
double triangle(double order) { return order * (order + 1) / 2; }

BlasWork symm(const BlasSizes& s) {
  return {multiply_add(s) * s.m * s.n * order_of_a(s), triangle(order_of_a(s)) + 2 * s.m * s.n};
}
BlasWork trmm(const BlasSizes& s) { return {symm(s).flops / 2, symm(s).elements}; }
BlasWork syrk(const BlasSizes& s) {
  return {multiply_add(s) / 2 * s.n * s.n * s.k, s.n * s.k + triangle(s.n)};
}
BlasWork syr2k(const BlasSizes& s) { return {2 * syrk(s).flops, syrk(s).elements + s.n * s.k}; }
BlasWork geam(const BlasSizes& s) { return {(s.is_complex ? 14 : 3) * s.m * s.n, 3 * s.m * s.n}; }
BlasWork gemv(const BlasSizes& s) {
  const double x = s.is_transposed ? s.m : s.n;
  const double y = s.is_transposed ? s.n : s.m;
  return {multiply_add(s) * s.m * s.n + (s.is_complex ? 6 : 2) * y, s.m * s.n + 2 * x};
}
BlasWork ger(const BlasSizes& s) {
  return {multiply_add(s) * s.m * s.n + (s.is_complex ? 6 : 1) * std::min(s.m, s.n),
          s.m * s.n + s.m + s.n};
}
template <int real_flops, int complex_flops, int elements>
BlasWork per_element(const BlasSizes& s) {
  return {(s.is_complex ? complex_flops : real_flops) * s.n, elements * s.n};
}

constexpr std::string_view symm_parameters = "side uplo m n alpha * lda * ldb beta * ldc";
constexpr std::string_view trmm_parameters = "side uplo transa diag m n alpha * lda * ldb";
constexpr std::string_view syrk_parameters = "uplo transa n k alpha * lda beta * ldc";
constexpr std::string_view syr2k_parameters = "uplo transa n k alpha * lda * ldb beta * ldc";
constexpr std::string_view ger_parameters = "m n alpha * incx * incy * lda";
constexpr std::string_view two_vectors = "n * incx * incy";

constexpr BlasFunction functions[]{
    {"gemm", "transa transb m n k alpha * lda * ldb beta * ldc", nullptr},
    {"symm", symm_parameters, symm},
    {"hemm", symm_parameters, symm},
    {"trmm", trmm_parameters, trmm},
    {"trsm", trmm_parameters, trmm},
    {"syrk", syrk_parameters, syrk},
    {"herk", syrk_parameters, syrk},
    {"syr2k", syr2k_parameters, syr2k},
    {"her2k", syr2k_parameters, syr2k},
    {"geam", "transa transb m n alpha * lda beta * ldb * ldc", geam},
    {"gemv", "transa m n alpha * lda * incx beta * incy", gemv},
    {"ger", ger_parameters, ger},
    {"geru", ger_parameters, ger},
    {"gerc", ger_parameters, ger},
    {"axpy", "n alpha * incx * incy", per_element<2, 8, 3>},
    {"scal", "n alpha * incx", per_element<1, 6, 2>},
    {"dot", two_vectors, per_element<2, 8, 2>},
    {"dotc", two_vectors, per_element<2, 9, 2>},
    {"copy", two_vectors, per_element<0, 0, 2>},
    {"swap", two_vectors, per_element<0, 0, 4>},
    {"nrm2", "n * incx", per_element<2, 8, 1>},
    {"asum", "n * incx", per_element<2, 4, 1>},
};

std::string_view stem_of_columns(const Arguments& row) {
  std::string present;
  for (const char* name : {"side", "uplo", "transa", "transb", "diag", "m", "n", "k", "kl"}) {
    if (row.lists(name)) append_item(present, " ", name);
  }
  if (present == "transa transb m n k" || present == "m n k") return "gemm";
  if (present == "transa transb m n") return "geam";
  if (present == "transa m n") return "gemv";
  if (present == "side uplo m n") return "symm";
  if (present == "side uplo transa diag m n") return row.has("ldc") ? "trmm" : "trsm";
  if (present == "uplo transa n k") return row.has("ldb") ? "syr2k" : "syrk";
  if (present == "m n" && row.has("incy")) return "ger";
  if (present == "n" && row.has("alpha")) return row.has("incy") ? "axpy" : "scal";
  if (present == "n" && row.has("algo")) return "dot";
  return {};
}

}  // namespace

bool BlasFunction::takes(std::string_view parameter) const {
  const auto names = words(parameters);
  return is_among(parameter, names);
}

const BlasFunction* find_function(std::string_view name) {
  const auto* found = std::ranges::find(functions, name, &BlasFunction::name);
  return found != std::end(functions) ? found : nullptr;
}

FunctionName::FunctionName(std::string_view name) {
  consume_suffix(name, "_64");
  is_extended = consume_suffix(name, "_ex") || consume_suffix(name, "_ex3");
  is_batched = consume_suffix(name, "_batched");
  is_strided = consume_suffix(name, "_strided");
  stem = name;
}

std::string function_of_columns(const Arguments& row) {
  std::string name(stem_of_columns(row));
  if (name.empty()) return name;
  const bool is_extended = name == "gemm" && row.has("ldd");
  if (row.has("stride_a") || row.has("stride_x")) {
    name += "_strided_batched";
  } else if (row.has("batch_count") && (!is_extended || row.size("batch_count") != 1)) {
    name += "_batched";
  }
  return is_extended ? name + "_ex" : name;
}

}  // namespace perfhost::rocm
