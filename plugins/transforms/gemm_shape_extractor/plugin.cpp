// The counts of multiply-adds are those of oneDNN's benchdnn.
#include <algorithm>
#include <perfhost/number.hpp>
#include <perfhost/transform.hpp>

#include "common/libraries/onednn/attributes.hpp"
#include "common/libraries/onednn/memory.hpp"
#include "common/model/work.hpp"

namespace perfhost::model {
namespace {

/// Where the shape does not say everything, oneDNN's own fields do.
struct GemmProblem : Problem {
  std::optional<std::string_view> aux, mds;

  void declare(auto& column) {
    Problem::declare(column);
    column("aux", aux, if_present);
    column("mds", mds, if_present);
  }

  bool aux_has(std::string_view word) const { return contains(aux.value_or(""), word); }
};

struct Work {
  GemmWork work;
  std::optional<double> bytes;

  void declare(auto& column) {
    work.declare(column);
    column("bytes", bytes);
  }
};

/// A stack of matrices.
struct Matrices {
  Dims stack;
  std::int64_t rows, columns;

  std::int64_t elements() const { return product({product(stack), rows, columns}); }
};

/// Older logs list the result after the `operands`, which adds nothing.
std::vector<Matrices> parse_operands(std::string_view shape, std::size_t operands) {
  std::vector<Matrices> all;
  for (const Dims& dims : readable(parse_tensors(shape))) {
    if (dims.size() < 2) throw Uncountable::unreadable();
    all.push_back({{dims.begin(), dims.end() - 2}, dims[dims.size() - 2], dims.back()});
  }
  if (all.size() != operands && all.size() != operands + 1) throw Uncountable::unreadable();
  return all;
}

/// `terms` products are summed into one result.
Work count_matmul(const GemmProblem& problem, std::int64_t terms = 1) {
  const auto operands = parse_operands(problem.shape, 2);
  const Matrices& a = operands[0];
  const Matrices& b = operands[1];
  if (a.columns != b.rows) throw Uncountable::unreadable();
  // A grouped matmul deals the rows of A out among the matrices of B, so each is multiplied once.
  const bool grouped = a.stack.empty() && contains(problem.mds.value_or(""), ":grouped");
  const std::int64_t results = grouped ? 1 : product(readable(broadcast(a.stack, b.stack)));
  const Gemm gemm{product({results, terms}), a.rows, b.columns, a.columns};
  const std::array matrices{product({product(a.stack), terms}), product({product(b.stack), terms}),
                            results};
  return {GemmWork::of(gemm, gemm.macs() * passes_of(problem), problem),
          bytes_of(gemm.tensors(problem.types(), matrices), passes_of(problem))};
}

Work count_brgemm(const GemmProblem& problem) {
  const auto terms = to_int(onednn::aux_value(problem.aux.value_or(""), "bs").value_or("1"));
  if (!terms || *terms < 0) throw Uncountable::unreadable();
  return count_matmul(problem, *terms);
}

Work count_inner_product(const GemmProblem& problem) {
  const Keyed keyed = readable(Keyed::parse(problem.shape));
  const Gemm forward{1, size_of(keyed, "mb"), size_of(keyed, "oc"),
                     product({size_of(keyed, "ic"), volume_of(keyed, 'i')})};
  return {GemmWork::of_layer(forward, problem),
          bytes_of(forward.tensors(problem.types()), passes_of(problem))};
}

/// The gate and up projections from `ic` to `oc`, and the down projection back.
Work count_gated_mlp(const GemmProblem& problem) {
  const Keyed keyed = readable(Keyed::parse(problem.shape));
  const Gemm gemm{3, size_of(keyed, "mb"), size_of(keyed, "oc"), size_of(keyed, "ic")};
  const std::int64_t activations = product({gemm.m, gemm.k});
  return {GemmWork::of(gemm, gemm.macs(), problem),
          bytes_of({{activations, problem.src_type()},
                    {product({gemm.batch, gemm.k, gemm.n}), problem.wei_type()},
                    {activations, problem.dst_type()}})};
}

/// Q by K, and the scores by V. Heads of Q may share those of K and V.
Work count_attention(const GemmProblem& problem) {
  const auto operands = parse_operands(problem.shape, 3);
  const Matrices& query = operands[0];
  const Matrices& key = operands[1];
  const Matrices& value = operands[2];
  if (query.columns != key.rows || key.columns != value.rows) throw Uncountable::unreadable();
  const Gemm gemm{product(query.stack), query.rows, key.columns, sum(key.rows, value.columns)};
  const double unmasked = problem.aux_has("causal") ? 0.5 : 1;
  const double passes = problem.direction == "backward" ? 2.5 : 1;  // five products for two
  return {GemmWork::of(gemm, gemm.macs() * unmasked * passes, problem),
          bytes_of({{query.elements(), problem.src_type()},
                    {sum(key.elements(), value.elements()), problem.wei_type()},
                    {product({gemm.batch, gemm.m, value.columns}), problem.dst_type()}},
                   passes_of(problem))};
}

std::optional<std::int64_t> gates_of(const GemmProblem& problem) {
  if (problem.aux_has("lstm")) return 4;
  if (problem.aux_has("gru")) return 3;
  if (problem.aux_has("vanilla_rnn")) return 1;
  return std::nullopt;
}

bool has_projection(const GemmProblem& problem) {
  return std::ranges::any_of(onednn::parse_memories(problem.mds.value_or("")),
                             [](const onednn::Memory& memory) {
                               return memory.name == "wei_proj" && memory.is_present();
                             });
}

/// Each cell multiplies its input and its state by the weights of all gates.
std::optional<Work> count_rnn(const GemmProblem& problem) {
  const auto gates = gates_of(problem);
  if (!gates) return std::nullopt;
  const Keyed keyed = readable(Keyed::parse(problem.shape));
  const auto size = [&](std::string_view key) { return size_of(keyed, key); };
  const std::int64_t layers = product({size("l"), problem.aux_has("bidirectional") ? 2 : 1});
  const Gemm gemm{product({layers, size("t")}), size("mb"), product({*gates, size("dhc")}),
                  sum(size("slc"), size("sic"))};
  const std::int64_t projection = has_projection(problem) ? product({size("dhc"), size("dic")}) : 0;
  const std::int64_t cell_weights = sum(product({gemm.n, gemm.k}), projection);
  const auto macs = static_cast<double>(product({gemm.batch, gemm.m, cell_weights}));
  const std::int64_t tokens = product({size("t"), size("mb")});
  const std::int64_t outputs = problem.aux_has("bidirectional_concat") ? 2 : 1;
  return Work{GemmWork::of(gemm, macs * passes_of(problem), problem),
              bytes_of({{product({tokens, size("slc")}), problem.src_type()},
                        {product({layers, cell_weights}), problem.wei_type()},
                        {product({tokens, size("dic"), outputs}), problem.dst_type()}},
                       passes_of(problem))};
}

std::optional<Work> count(const GemmProblem& problem) {
  if (problem.op == op::matmul) return count_matmul(problem);
  if (problem.op == op::inner_product) return count_inner_product(problem);
  if (problem.op == op::sdpa) return count_attention(problem);
  if (problem.op == op::rnn) return count_rnn(problem);
  if (problem.op == op::brgemm) return count_brgemm(problem);
  if (problem.op == op::gated_mlp) return count_gated_mlp(problem);
  return std::nullopt;
}

struct GemmShapeExtractor {
  static constexpr About about{
      "gemm_shape_extractor", "Counts the work of matrix products, RNNs and attention",
      "Reads the `shape` of records whose `op` is `matmul` (with broadcast), `inner_product`, "
      "`brgemm`, `gated_mlp`, `rnn` or `sdpa`, and fills only nulls. `flops` is what benchdnn "
      "counts, and `bytes` is the operands and the result, once each. Bias and fused operations "
      "are "
      "not counted.\n\n"
      "An RNN's cell and direction, a causal mask (which halves the work) and brgemm's batch are "
      "read from oneDNN's `aux` and `mds` columns; an RNN without them stays null. So does a "
      "record "
      "with run-time sizes, which has no shape. A shape that cannot be read, or whose products "
      "overflow, gives nulls and a warning."};

  using Out = Work;

  explicit GemmShapeExtractor(Binder& binder) { add_extractor<GemmProblem, Work>(binder, count); }
};

}  // namespace
}  // namespace perfhost::model

PERFHOST_TRANSFORM(perfhost::model::GemmShapeExtractor)
