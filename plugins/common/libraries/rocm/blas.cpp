#include "common/libraries/rocm/blas.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <cmath>
#include <perfhost/model/data_types.hpp>

#include "common/libraries/rocm/blas_functions.hpp"
#include "common/model/work.hpp"

namespace perfhost::rocm {
namespace {

using Spelling = std::pair<std::string_view, std::string_view>;

constexpr Spelling argument_spellings[]{
    {"f", "function"},        {"rocblas_function", "function"}, {"r", "precision"}, {"i", "iters"},
    {"transposea", "transa"}, {"transposeb", "transb"},         {"sizem", "m"},     {"sizen", "n"},
    {"sizek", "k"},           {"batch", "batch_count"}};

constexpr Spelling type_spellings[]{{"h", "f16"},
                                    {"s", "f32"},
                                    {"d", "f64"},
                                    {"c", "c32"},
                                    {"z", "c64"},
                                    {"f32_c", "c32"},
                                    {"f64_c", "c64"},
                                    {"fp16", "f16"},
                                    {"fp32", "f32"},
                                    {"xf32", "tf32"},
                                    {"i8", "s8"},
                                    {"int8", "s8"},
                                    {"i32", "s32"},
                                    {"i_r32", "s32"},
                                    {"f8", "f8_e4m3"},
                                    {"f8_fnuz", "f8_e4m3"},
                                    {"bf8", "f8_e5m2"},
                                    {"bf8_fnuz", "f8_e5m2"},
                                    {"f4", "f4_e2m1"},
                                    {"f6", "f6_e2m3"},
                                    {"bf6", "f6_e3m2"},
                                    {"invalid", ""},
                                    {"non-supported type", ""}};

std::string respell(std::string word, std::span<const Spelling> spellings) {
  const auto found = std::ranges::find(spellings, word, &Spelling::first);
  return found != spellings.end() ? std::string(found->second) : std::move(word);
}

/// The letter of a parameter such as transa, in upper case; empty if the call has none.
std::string letter(const Arguments& arguments, std::string_view name, std::string_view choices) {
  std::string value(arguments.text(name));
  if (!arguments.lists(name)) return value;
  if (value[0] >= 'a') value[0] = static_cast<char>(value[0] - 'a' + 'A');
  if (value.size() == 1 && contains(choices, value)) return value;
  throw Malformed("bad argument", fmt::format("{} is {}, but must be one of the letters {}", name,
                                              in_quotes(arguments.text(name)), choices));
}

/// One spelling for 1, 1.000000 and true, and for 0, false and none.
std::string plain(std::string_view text) {
  if (text == "true") return "1";
  if (text == "false" || text == "none") return "0";
  const auto value = to_double(trim(text));
  return value ? to_string(Value(*value)) : std::string(text);
}

/// One spelling for the complex (1: 0), (1,0) and `--alpha 1 --alphai 0`.
std::string scalar(const Arguments& arguments, const std::string& name) {
  std::string_view real = arguments.text(name);
  std::string_view imaginary = arguments.text(name + 'i');
  if (real.ends_with(')') && consume(real, "(")) {
    real.remove_suffix(1);
    const Halves parts = cut(real, contains(real, ":") ? ':' : ',');
    real = parts.before;
    imaginary = parts.after;
  }
  if (imaginary.empty() || to_double(trim(imaginary)) == 0) return plain(real);
  return fmt::format("({},{})", plain(real), plain(imaginary));
}

std::string operand_type(const Arguments& arguments, std::string_view name) {
  const std::string type = memory_type(arguments.text(arguments.has(name) ? name : "precision"));
  return type == "tf32" ? "f32" : type;
}

/// The type that f32 operands are multiplied in: bf16 under `f32_bf16` or `f32_fast_bf16`.
std::string_view rounded_f32(std::string_view compute_type) {
  if (compute_type == "tf32") return "tf32";
  if (!consume(compute_type, "f32_")) return "f32";
  consume(compute_type, "fast_");
  return compute_type == "bf16" ? "bf16" : compute_type == "f16" ? "f16" : "f32";
}

void set_types(BlasKernel& kernel, const Arguments& arguments) {
  kernel.src_dtype = operand_type(arguments, "a_type");
  kernel.wei_dtype = operand_type(arguments, "b_type");
  kernel.dst_dtype = operand_type(arguments, arguments.has("d_type") ? "d_type" : "c_type");
  kernel.compute_type = memory_type(arguments.text("compute_type"));
  // Of inputs with different widths, the narrower is converted.
  const bool b_is_wider = model::bits_of(kernel.wei_dtype) > model::bits_of(kernel.src_dtype);
  kernel.dtype = model::dtype_class(b_is_wider ? kernel.wei_dtype : kernel.src_dtype);
  if (kernel.dtype == "f32") kernel.dtype = rounded_f32(kernel.compute_type);
}

/// Reads those that the function takes, or all that are there if it is not known.
void set_problem(BlasKernel& kernel, const Arguments& arguments, const FunctionName& name,
                 const BlasFunction* function) {
  const auto takes = [&](std::string_view parameter) {
    return function == nullptr || function->takes(parameter);
  };
  const auto letter_of = [&](std::string_view parameter, std::string_view choices) {
    return takes(parameter) ? letter(arguments, parameter, choices) : "";
  };
  model::Dims sizes;
  const auto size_of = [&](std::string_view parameter) -> std::optional<std::int64_t> {
    if (takes(parameter) && arguments.has(parameter)) {
      return sizes.emplace_back(*arguments.size(parameter));
    }
    if (function == nullptr || !takes(parameter)) return std::nullopt;
    throw Malformed("missing size", fmt::format("this {} has no {}", name.stem, parameter));
  };
  kernel.trans_a = letter_of("transa", "NTC");
  kernel.trans_b = letter_of("transb", "NTC");
  kernel.m = size_of("m");
  kernel.n = size_of("n");
  kernel.k = size_of("k");
  const std::int64_t batch = arguments.size("batch_count").value_or(1);
  kernel.batch = batch;

  kernel.problem = name.stem;
  // The results of gemm_ex and of gemm_batched_ex look the same, so a batch of one is no batch.
  kernel.problem += name.is_strided ? "_strided" : (batch != 1 ? "_batched" : "");
  const std::string letters = letter_of("side", "LR") + letter_of("uplo", "ULF") + kernel.trans_a +
                              kernel.trans_b + letter_of("diag", "NU");
  if (!letters.empty()) kernel.problem += ' ' + letters;
  if (sizes.empty()) return;
  kernel.problem += ' ' + model::format_dims(sizes);
  if (batch != 1) {
    kernel.problem += fmt::format(" b{}", batch);
    sizes.insert(sizes.begin(), batch);
  }
  kernel.shape = name.stem == "gemm" ? model::format_gemm(batch, *kernel.m, *kernel.n, *kernel.k)
                                     : model::format_dims(sizes);
}

/// Results that name no type still show a complex one, by the parentheses around alpha.
bool is_complex(const BlasKernel& kernel, const Arguments& arguments) {
  return model::is_complex(kernel.dtype) || arguments.text("alpha").starts_with('(');
}

bool reads_c(const BlasKernel& kernel) { return !kernel.beta.empty() && kernel.beta != "0"; }

/// The matrices of an operand that are in memory. With a stride of 0 the whole batch shares one.
std::int64_t stored_matrices(const BlasKernel& kernel, const Arguments& arguments,
                             std::string_view stride) {
  // Rows of functions that take lists of pointers, or single matrices, print a stride that means
  // nothing.
  const bool is_shared = contains(kernel.problem, "_strided") && arguments.text(stride) == "0";
  return is_shared ? std::min<std::int64_t>(*kernel.batch, 1) : *kernel.batch;
}

/// Each operand once, and C as well if beta makes the kernel read it.
void set_gemm_work(BlasKernel& kernel, const Arguments& arguments) {
  const model::Gemm gemm{*kernel.batch, *kernel.m, *kernel.n, *kernel.k};
  try {
    const auto stored = [&](std::string_view stride) {
      return stored_matrices(kernel, arguments, stride);
    };
    const auto tensors = gemm.tensors({kernel.src_dtype, kernel.wei_dtype, kernel.dst_dtype},
                                      {stored("stride_a"), stored("stride_b"), gemm.batch});
    kernel.macs = gemm.macs();
    kernel.flops = model::flops_of(*kernel.macs, is_complex(kernel, arguments));
    kernel.bytes = model::bytes_of(tensors);
    if (!kernel.bytes || !reads_c(kernel)) return;
    const std::string c_type = operand_type(arguments, "c_type");
    const model::Tensor c{model::product({stored("stride_c"), gemm.m, gemm.n}),
                          model::bits_of(c_type) ? std::string_view(c_type) : kernel.dst_dtype};
    *kernel.bytes += *model::bytes_of({c});
  } catch (const model::Uncountable&) {
    kernel.macs = kernel.flops = kernel.bytes = std::nullopt;  // the shape extractor says why
  }
}

void set_work(BlasKernel& kernel, const Arguments& arguments, const BlasFunction& function) {
  if (function.work == nullptr) return set_gemm_work(kernel, arguments);
  const auto real = [](std::optional<std::int64_t> size) {
    return static_cast<double>(size.value_or(0));
  };
  const BlasWork work =
      function.work({.m = real(kernel.m),
                     .n = real(kernel.n),
                     .k = real(kernel.k),
                     .is_complex = is_complex(kernel, arguments),
                     .is_transposed = kernel.trans_a == "T" || kernel.trans_a == "C",
                     .is_left = to_lower(arguments.text("side")) != "r"});
  kernel.flops = real(kernel.batch) * work.flops;
  if (const auto bits = model::bits_of(kernel.src_dtype)) {
    const double unread =
        kernel.op == "gemv" ? real(*kernel.batch - stored_matrices(kernel, arguments, "stride_a")) *
                                  real(kernel.m) * real(kernel.n)
                            : 0;
    kernel.bytes = ((real(kernel.batch) * work.elements) - unread) * *bits / 8;
  }
}

/// Only what the results and the call logs write alike, so not the strides of a batch of one.
std::string variant_of(const BlasKernel& kernel, const Arguments& arguments,
                       const FunctionName& name) {
  std::string variant = fmt::format("api={}{}", kernel.library, name.is_extended ? "_ex" : "");
  const auto add = [&](std::initializer_list<std::string_view> names, bool is_switch) {
    for (const std::string_view key : names) {
      std::string_view value = arguments.text(key);
      if (value.empty()) value = is_switch ? "0" : "";
      if (!value.empty()) variant += fmt::format(" {}={}", key, plain(value));
    }
  };
  add({"lda", "ldb", "ldc", "ldd", "incx", "incy"}, false);
  if (kernel.batch != 1) add({"stride_a", "stride_b", "stride_c", "stride_d"}, false);
  if (kernel.library != "rocblas") add({"activation_type", "bias_vector"}, true);
  if (!kernel.beta.empty()) variant += reads_c(kernel) ? " beta=nonzero" : " beta=0";
  return variant;
}

}  // namespace

std::string argument_name(std::string_view spelling) {
  return respell(to_lower(spelling), argument_spellings);
}

std::string memory_type(std::string_view spelling) {
  consume(spelling, "c_");
  std::string type = to_lower(spelling);
  if (type.ends_with("_r")) type.resize(type.size() - 2);
  return respell(std::move(type), type_spellings);
}

BlasKernel describe_call(std::string_view library, const Arguments& arguments) {
  BlasKernel kernel;
  kernel.library = library;
  kernel.engine = "gpu";
  kernel.native_op = arguments.text("function");
  std::string function_name = to_lower(kernel.native_op);
  if (function_name == "matmul") {
    function_name =
        arguments.size("batch_count").value_or(1) == 1 ? "gemm" : "gemm_strided_batched";
  }
  const FunctionName name(function_name.empty() ? "blas" : std::string_view(function_name));
  const BlasFunction* function = find_function(name.stem);
  kernel.op = name.stem == "gemm" ? model::op::matmul : name.stem;
  kernel.alpha = scalar(arguments, "alpha");
  kernel.beta = scalar(arguments, "beta");
  kernel.lda = arguments.size("lda");
  kernel.ldb = arguments.size("ldb");
  kernel.ldc = arguments.size("ldc");
  kernel.ldd = arguments.size("ldd");
  kernel.solution_index = to_int(arguments.text("solution_index"));
  set_types(kernel, arguments);
  // Old logs print a half-precision scalar as its bits.
  for (std::string* factor : {&kernel.alpha, &kernel.beta}) {
    if (kernel.compute_type == "f16" && *factor == "15360") *factor = "1";
  }
  set_problem(kernel, arguments, name, function);
  if (is_complex(kernel, arguments)) kernel.problem += " complex";
  if (function != nullptr) set_work(kernel, arguments, *function);
  kernel.variant = variant_of(kernel, arguments, name);
  return kernel;
}

double measured_ms(double microseconds, std::optional<double> gflops) {
  if (microseconds <= 0 || !std::isfinite(microseconds) || !std::isfinite(gflops.value_or(0))) {
    throw Malformed(
        "failed run",
        fmt::format("a time of {} us{} is no measurement; run this problem again", microseconds,
                    gflops ? fmt::format(" at {} GFLOP/s", *gflops) : ""));
  }
  // Moving the decimal point rounds once; dividing would round a second time.
  return to_double(to_string(Value(microseconds)) + "e-3").value_or(microseconds / 1000);
}

void TypeOption::check() const {
  if (!dtype || !model::dtype_class(memory_type(*dtype)).empty()) return;
  throw OptionError(
      "dtype",
      fmt::format("{} is not a type; use f64, f32, tf32, f16, bf16, f8, f6, f4, int8, c32 or c64",
                  in_quotes(*dtype)));
}

void TypeOption::apply(Arguments& arguments) const {
  if (!dtype || arguments.has("a_type") || arguments.has("precision")) return;
  const std::string type = memory_type(*dtype);
  arguments.add("precision", type);
  if (type == "tf32") arguments.add_default("compute_type", type);
  if (type == "s8") arguments.add_default("d_type", "s32");
}

}  // namespace perfhost::rocm
