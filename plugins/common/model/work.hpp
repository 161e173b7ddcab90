// Counts of work that cannot overflow, and the columns from which the shape extractors make them.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <perfhost/binder.hpp>
#include <perfhost/model/operations.hpp>
#include <span>
#include <string_view>

#include "common/model/dims.hpp"
#include "common/model/keyed.hpp"

namespace perfhost::model {

/// Thrown for a shape whose work cannot be counted. The message completes "the shape ...".
class Uncountable : public Error {
 public:
  using Error::Error;

  static Uncountable unreadable() { return Uncountable("is not one that this operation has"); }
  [[noreturn]] static void throw_too_large();
};

// All of these throw Uncountable rather than give a wrong number.

inline std::int64_t product(std::span<const std::int64_t> factors) {
  std::int64_t result = 1;
  for (const std::int64_t factor : factors) {
    if (__builtin_mul_overflow(result, factor, &result)) Uncountable::throw_too_large();
  }
  return result;
}

inline std::int64_t product(std::initializer_list<std::int64_t> factors) {
  return product(std::span(factors.begin(), factors.size()));
}

inline std::int64_t sum(std::int64_t a, std::int64_t b) {
  std::int64_t result = 0;
  if (__builtin_add_overflow(a, b, &result)) Uncountable::throw_too_large();
  return result;
}

/// A size, which is not negative. `absent` stands in for a missing key.
std::int64_t size_of(const Keyed& keyed, std::string_view key,
                     std::optional<std::int64_t> absent = std::nullopt);
/// The product of the sizes that `prefix` has on the three axes, such as `ih` and `iw` for `i`.
std::int64_t volume_of(const Keyed& keyed, char prefix);

/// What a parse gave, or else Uncountable.
template <class T>
T readable(std::optional<T> parsed) {
  if (!parsed) throw Uncountable::unreadable();
  return *std::move(parsed);
}

struct Tensor {
  std::int64_t elements;
  std::string_view type;
};

/// The bytes of `tensors`, `times` over. Nothing if the size of a type is unknown.
std::optional<double> bytes_of(std::span<const Tensor> tensors, double times = 1);
std::optional<double> bytes_of(std::initializer_list<Tensor> tensors, double times = 1);

/// A kernel with a shape.
struct Problem {
  std::string_view op;
  std::string_view shape;
  std::optional<std::string_view> direction, dtype, src_dtype, wei_dtype, dst_dtype;

  void declare(auto& column) {
    column("op", op);
    column("shape", shape);
    column("direction", direction, if_present);
    column("dtype", dtype, if_present);
    column("src_dtype", src_dtype, if_present);
    column("wei_dtype", wei_dtype, if_present);
    column("dst_dtype", dst_dtype, if_present);
  }

  /// A type that the log leaves out is taken to be that of the input.
  std::string_view src_type() const { return src_dtype.value_or(dtype.value_or("")); }
  std::string_view wei_type() const { return wei_dtype.value_or(src_type()); }
  std::string_view dst_type() const { return dst_dtype.value_or(src_type()); }
  std::array<std::string_view, 3> types() const { return {src_type(), wei_type(), dst_type()}; }
};

/// `batch` independent products of an m by k and a k by n matrix.
struct Gemm {
  std::int64_t batch = 1, m = 1, n = 1, k = 1;

  double macs() const { return static_cast<double>(product({batch, m, n, k})); }

  /// The two operands and the result, once each. Of an operand that is broadcast, `matrices` says
  /// how many there are in memory.
  std::array<Tensor, 3> tensors(const std::array<std::string_view, 3>& types,
                                const std::array<std::int64_t, 3>& matrices) const;
  std::array<Tensor, 3> tensors(const std::array<std::string_view, 3>& types) const {
    return tensors(types, {batch, batch, batch});
  }
};

/// Two for each multiply-add, and a complex one is four real ones.
constexpr double flops_of(double macs, bool is_complex) { return macs * (is_complex ? 8 : 2); }

/// The columns of an operation that multiplies.
struct GemmWork {
  Gemm gemm;
  double macs = 0;
  double flops = 0;

  /// For a layer whose forward pass multiplies its input by weights. The gradient of the input or
  /// of the weights is the same work with the sizes in other roles; `backward` finds both.
  static GemmWork of_layer(const Gemm& forward, const Problem& problem);
  static GemmWork of(const Gemm& gemm, double macs, const Problem& problem);

  void declare(auto& column) {
    column("batch", gemm.batch);
    column("m", gemm.m);
    column("n", gemm.n);
    column("k", gemm.k);
    column("macs", macs);
    column("flops", flops);
  }
};

/// 2 where one record stands for the gradients of both the input and the weights.
inline double passes_of(const Problem& problem) { return problem.direction == "backward" ? 2 : 1; }

void warn_uncountable(const Reporter& reporter, const Problem& problem, const Uncountable& why);

/// Adds `count(const In&)`, which gives an optional Out, as a step that fills only nulls.
template <class In, class Out>
void add_extractor(Binder& binder, auto count) {
  const auto guarded = [count](const In& in, const Reporter& reporter) -> std::optional<Out> {
    try {
      return count(in);
    } catch (const Uncountable& why) {
      warn_uncountable(reporter, in, why);
      return std::nullopt;
    }
  };
  binder.map<In, Out>(guarded, Existing::fill_nulls);
}

}  // namespace perfhost::model
