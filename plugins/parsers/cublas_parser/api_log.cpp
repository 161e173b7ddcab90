#include "api_log.hpp"

#include "common/base/text.hpp"
#include "common/libraries/rocm/blas_functions.hpp"
#include "types.hpp"

namespace perfhost::cublas {
namespace {

/// Adds `gemm_strided_batched_ex` for `cublasGemmStridedBatchedEx`, and the type that a letter
/// gives.
void add_function(rocm::Arguments& arguments, std::string_view name) {
  const std::string lower = to_lower(name);
  std::string_view stem = lower;
  consume(stem, "cublas");
  for (const std::string_view variant : {"_64", "_v2"}) consume_suffix(stem, variant);
  std::string suffix = consume_suffix(stem, "ex") ? "_ex" : "";
  if (consume_suffix(stem, "batched"))
    suffix.insert(0, consume_suffix(stem, "strided") ? "_strided_batched" : "_batched");
  consume_suffix(stem, "3m");
  if (rocm::find_function(stem) == nullptr) {
    if (stem.empty() || !contains("sdczh", stem.substr(0, 1)) ||
        rocm::find_function(stem.substr(1)) == nullptr)
      return;
    arguments.add("precision", stem.substr(0, 1));
    stem.remove_prefix(1);
  }
  arguments.add("function", std::string(stem) + suffix);
}

/// The letter of an enumerator such as CUBLAS_OP_T, CUBLAS_SIDE_LEFT or CUBLAS_FILL_MODE_LOWER.
std::string_view letter_of(std::string_view value) {
  for (const std::string_view prefix :
       {"CUBLAS_OP_", "CUBLAS_SIDE_", "CUBLAS_FILL_MODE_", "CUBLAS_DIAG_"}) {
    if (consume(value, prefix)) return value.substr(0, 1);
  }
  return value;
}

}  // namespace

bool opens_call(std::string_view line) {
  return line.starts_with("I! cuBLAS (v") && contains(line, " function ");
}

ApiCall::ApiCall(std::string_view first_line, std::int64_t number) : line_(number) {
  const auto [version, rest] = cut(cut(first_line, 'v').after, ')');
  const std::string_view declared = cut(rest, '(').before;
  version_ = version;
  name_ = declared.substr(declared.rfind(' ') + 1);
  add_function(arguments_, name_);
}

void ApiCall::read(std::string_view line) {
  const bool sums_in_f32 = arguments_.has("compute_type") ? arguments_.text("compute_type") == "f32"
                                                          : arguments_.text("precision") == "s";
  if (sums_in_f32 && contains(line, "MathMode=CUBLAS_TF32")) arguments_.add("compute_type", "tf32");
  const std::size_t at = line.find("; val=");
  if (at == std::string_view::npos || contains(line, "POINTER")) return;
  const std::string name = to_lower(trim(cut(line.substr(2), ':').before));
  const std::string_view value = trim(cut(line.substr(at + 6), '(').before);
  if (name == "computetype") {
    arguments_.add("compute_type", compute_type(value));
  } else if (name.size() == 5 && name.ends_with("type")) {
    arguments_.add(name.substr(0, 1) + "_type", operand_type(value));
  } else if (name.size() == 7 && name.starts_with("stride")) {
    arguments_.add("stride_" + name.substr(6), value);
  } else if (!value.empty()) {
    arguments_.add(name == "batchcount" ? "batch_count"
                   : name == "trans"    ? "transa"
                                        : name,
                   letter_of(value));
  }
}

rocm::BlasKernel ApiCall::kernel() const {
  rocm::BlasKernel kernel = rocm::describe_call("cublas", arguments_);
  kernel.library_version = version_;
  kernel.native_op = name_;
  return kernel;
}

}  // namespace perfhost::cublas
