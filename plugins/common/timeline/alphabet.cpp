#include "common/timeline/alphabet.hpp"

#include <fmt/core.h>

#include <numeric>
#include <perfhost/model/operations.hpp>

#include "common/base/interner.hpp"
#include "common/model/dims.hpp"
#include "common/model/keyed.hpp"

namespace perfhost::timeline {
namespace {

// Empty for a batch of products, such as attention's, in which neither operand is a weight.
std::string matmul_weights(const std::string& shape, Detail detail) {
  const auto tensors = model::parse_tensors(shape);
  if (detail == Detail::no_matmul_sizes || !tensors || tensors->size() != 2) return {};
  const model::Dims& weights = detail == Detail::weights_right ? tensors->back() : tensors->front();
  for (std::size_t i = 0; i + 2 < weights.size(); ++i) {
    if (weights[i] != 1) return {};
  }
  return model::format_dims(weights);
}

std::string lasting_sizes(const KernelFacts& kernel, Detail detail) {
  if (detail == Detail::exact) return kernel.shape;
  if (kernel.op == model::op::matmul) return matmul_weights(kernel.shape, detail);
  std::string sizes;
  if (const auto keyed = model::Keyed::parse(kernel.shape)) {
    for (const char* key : {"g", "ic", "oc", "kd", "kh", "kw", "sd", "sh", "sw", "slc", "dhc"}) {
      if (const auto size = keyed->find(key)) sizes += fmt::format("{}{}", key, *size);
    }
  }
  return sizes;
}

}  // namespace

Alphabet alphabet_of(const std::vector<KernelFacts>& kernels, Detail detail) {
  Alphabet alphabet;
  Interner<std::string> known;
  for (const KernelFacts& kernel : kernels) {
    const std::string key =
        fmt::format("{}\n{}\n{}\n{}\n{}\n{}", kernel.engine, kernel.op, kernel.native_op,
                    kernel.name, kernel.direction, lasting_sizes(kernel, detail));
    alphabet.problem.push_back(static_cast<std::int32_t>(known.intern(key)));
  }
  alphabet.symbol = alphabet.problem;
  if (detail == Detail::exact) std::iota(alphabet.symbol.begin(), alphabet.symbol.end(), 0);
  return alphabet;
}

}  // namespace perfhost::timeline
