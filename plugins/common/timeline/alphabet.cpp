#include "common/timeline/alphabet.hpp"

#include <numeric>
#include <perfhost/hash.hpp>
#include <perfhost/model/operations.hpp>

#include "common/base/hash_index.hpp"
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

/// A digest of the sizes that count.
std::uint64_t lasting_sizes(const KernelFacts& kernel, Detail detail) {
  if (detail == Detail::exact) return hash(kernel.shape);
  if (kernel.op == model::op::matmul) return hash(matmul_weights(kernel.shape, detail));
  std::uint64_t digest = 0;
  if (const auto keyed = model::Keyed::parse(kernel.shape)) {
    for (const std::string_view key :
         {"g", "ic", "oc", "kd", "kh", "kw", "sd", "sh", "sw", "slc", "dhc"}) {
      if (const auto size = keyed->find(key)) digest += mix(hash(key), *size);
    }
  }
  return digest;
}

}  // namespace

Alphabet alphabet_of(const std::deque<KernelFacts>& kernels, Detail detail) {
  Alphabet alphabet;
  DigestIndex known;
  for (const KernelFacts& kernel : kernels) {
    std::uint64_t digest = lasting_sizes(kernel, detail);
    for (const std::string* text :
         {&kernel.engine, &kernel.op, &kernel.native_op, &kernel.name, &kernel.direction})
      digest = hash(*text, digest);
    alphabet.problem.push_back(static_cast<std::int32_t>(known.intern(digest)));
  }
  alphabet.symbol = alphabet.problem;
  if (detail == Detail::exact) std::iota(alphabet.symbol.begin(), alphabet.symbol.end(), 0);
  return alphabet;
}

}  // namespace perfhost::timeline
