#include <perfhost/transform.hpp>

#include "problem.hpp"

namespace perfhost::model {
namespace {

std::optional<Work> count(const GemmProblem& problem) {
  if (problem.op == op::matmul) return count_matmul(problem);
  if (problem.op == op::inner_product) return count_inner_product(problem);
  if (problem.op == op::sdpa) return count_attention(problem);
  if (problem.op == op::rnn) return count_rnn(problem);
  if (problem.op == op::brgemm) return count_brgemm(problem);
  if (problem.op == op::gated_mlp) return count_gated_mlp(problem);
  if (problem.op == op::moe) return count_experts(problem);
  return std::nullopt;
}

struct GemmShapeExtractor {
  static constexpr About about{
      "gemm_shape_extractor", "Counts the work of matrix products, RNNs, attention and experts",
      R"(Reads the `shape` of records whose `op` is `matmul`, `inner_product`, `brgemm`, `gated_mlp`, `moe`,
`rnn` or `sdpa`, and fills only nulls. `bytes` is the operands and the result, once each. Bias and
fused operations are not counted. docs/work.md has the notations and the formulas.

A mask, the groups of a product, strides, an RNN's cell and brgemm's batch are read from the columns
`aux` and `mds`; an RNN without them stays null. So does a record with run-time sizes, which has no
shape. A sparse operand, or a shape that cannot be read or whose products overflow, gives nulls and
a warning.)"};

  using Out = Work;

  explicit GemmShapeExtractor(Binder& binder) { add_extractor<GemmProblem, Work>(binder, count); }
};

}  // namespace
}  // namespace perfhost::model

PERFHOST_TRANSFORM(perfhost::model::GemmShapeExtractor)
