#include "common/model/work.hpp"

#include <fmt/format.h>

#include <cmath>
#include <perfhost/model/data_types.hpp>

namespace perfhost::model {

void Uncountable::throw_too_large() { throw Uncountable("is so large that its products overflow"); }

std::int64_t size_of(const Keyed& keyed, std::string_view key, std::optional<std::int64_t> absent) {
  const std::int64_t size = keyed.find(key).value_or(absent.value_or(-1));
  if (size < 0) throw Uncountable::unreadable();
  return size;
}

std::int64_t volume_of(const Keyed& keyed, char prefix) {
  const auto along = [&](char axis) { return size_of(keyed, std::string{prefix, axis}, 1); };
  return product({along('d'), along('h'), along('w')});
}

std::optional<double> bytes_of(std::span<const Tensor> tensors, double times) {
  double bytes = 0;
  for (const auto& [elements, type] : tensors) {
    const auto bits = stored_bits_of(type);
    if (!bits) return std::nullopt;
    bytes += std::ceil(static_cast<double>(elements) * *bits / 8);
  }
  return bytes * times;
}

std::optional<double> bytes_of(std::initializer_list<Tensor> tensors, double times) {
  return bytes_of(std::span(tensors.begin(), tensors.size()), times);
}

std::array<Tensor, 3> Gemm::tensors(const std::array<std::string_view, 3>& types,
                                    const std::array<std::int64_t, 3>& matrices) const {
  return {{{product({matrices[0], m, k}), types[0]},
           {product({matrices[1], k, n}), types[1]},
           {product({matrices[2], m, n}), types[2]}}};
}

[[gnu::flatten]] GemmWork GemmWork::of_layer(const Gemm& forward, const Problem& problem) {
  const auto [batch, m, n, k] = forward;
  Gemm gemm = forward;
  if (problem.direction == "backward_data") gemm = {batch, m, k, n};
  if (problem.direction == "backward_weights") gemm = {batch, k, n, m};
  return of(gemm, gemm.macs() * passes_of(problem), problem);
}

GemmWork GemmWork::of(const Gemm& gemm, double macs, const Problem& problem) {
  return {gemm, macs, flops_of(macs, is_complex(problem.dtype.value_or("")))};
}

void warn_uncountable(const Reporter& reporter, const Problem& problem, const Uncountable& why) {
  reporter.warn(fmt::format("the {} shape {} {}; the work of such records is left null",
                            printable(problem.op), in_quotes(problem.shape), why.what()),
                why.what());
}

}  // namespace perfhost::model
