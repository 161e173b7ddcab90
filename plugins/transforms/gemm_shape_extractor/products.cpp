// Matrix products and the layers that are made of them. The counts of multiply-adds are those of
// oneDNN's benchdnn.
#include <algorithm>
#include <perfhost/number.hpp>

#include "common/libraries/onednn/attributes.hpp"
#include "common/libraries/onednn/memory.hpp"
#include "problem.hpp"

namespace perfhost::model {
namespace {

/// `terms` products are summed into one result.
Work count_stacks(const GemmProblem& problem, const Matrices& a, const Matrices& b,
                  std::int64_t terms) {
  const std::int64_t results = product(readable(broadcast(a.stack, b.stack)));
  const Gemm gemm{product({results, terms}), a.rows, b.columns, a.columns};
  return {GemmWork::of(gemm, gemm.macs() * passes_of(problem), problem),
          bytes_of({{product({a.stored_elements(problem, "src"), terms}), problem.src_type()},
                    {product({b.stored_elements(problem, "wei"), terms}), problem.wei_type()},
                    {product({results, gemm.m, gemm.n}), problem.dst_type()}},
                   passes_of(problem))};
}

/// Nothing unless the product is a grouped one.
std::optional<std::int64_t> groups_of(const GemmProblem& problem) {
  auto count = onednn::aux_value(problem.aux.value_or(""), "groups");
  if (contains(problem.mds.value_or(""), ":grouped")) {
    for (const onednn::Memory& memory : onednn::parse_memories(*problem.mds)) {
      if (!count && memory.tag == "grouped") count = memory.group_count;
    }
  }
  if (!count) return std::nullopt;
  return std::max<std::int64_t>(to_int(*count).value_or(1), 1);
}

/// One of M, N and K is split among the groups, so the arithmetic is that of a single product. The
/// tensor without that size has a matrix for each group, of which an empty group's is not touched.
Work count_groups(const GemmProblem& problem, const Matrices& a, const Matrices& b,
                  std::int64_t groups) {
  const Gemm gemm{1, a.rows, b.columns, a.columns};
  const bool splits_k = a.stack.empty() && b.stack.empty();
  const std::array matrices{std::min(product(a.stack), gemm.n), std::min(product(b.stack), gemm.m),
                            splits_k ? groups : 1};
  return {GemmWork::of(gemm, gemm.macs() * passes_of(problem), problem),
          bytes_of(gemm.tensors(problem.types(), matrices), passes_of(problem)),
          name_of(splits_k ? Accuracy::exact : Accuracy::upper_bound)};
}

std::vector<Matrices> factors_of(const GemmProblem& problem) {
  std::vector<Matrices> factors = parse_matrices(problem.shape, 2);
  if (factors[0].columns != factors[1].rows) throw Uncountable::unreadable();
  return factors;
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

}  // namespace

Work count_matmul(const GemmProblem& problem) {
  const auto factors = factors_of(problem);
  const auto groups = groups_of(problem);
  if (groups && (factors[0].stack.empty() || factors[1].stack.empty()))
    return count_groups(problem, factors[0], factors[1], *groups);
  if (!groups && (problem.aux_has("sparse") || contains(problem.mds.value_or(""), ":sparse:")))
    throw Uncountable("has a sparse operand, and the log does not say how many values that holds");
  return count_stacks(problem, factors[0], factors[1], 1);
}

Work count_brgemm(const GemmProblem& problem) {
  const auto terms = to_int(onednn::aux_value(problem.aux.value_or(""), "bs").value_or("1"));
  if (!terms || *terms < 0) throw Uncountable::unreadable();
  const auto factors = factors_of(problem);
  return count_stacks(problem, factors[0], factors[1], *terms);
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

/// Each token passes the gated MLPs of `topk` experts. A log does not say which, so the bytes are
/// those of as many experts as the tokens can reach.
Work count_experts(const GemmProblem& problem) {
  const Keyed keyed = readable(Keyed::parse(problem.shape));
  const std::int64_t tokens = size_of(keyed, "mb");
  const Gemm gemm{3, product({tokens, size_of(keyed, "topk")}), size_of(keyed, "oc"),
                  size_of(keyed, "ic")};
  const std::int64_t reached = std::min(size_of(keyed, "experts"), gemm.m);
  const std::int64_t activations = product({tokens, gemm.k});
  return {GemmWork::of(gemm, gemm.macs(), problem),
          bytes_of({{activations, problem.src_type()},
                    {product({reached, gemm.batch, gemm.k, gemm.n}), problem.wei_type()},
                    {activations, problem.dst_type()}}),
          name_of(Accuracy::upper_bound)};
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

}  // namespace perfhost::model
