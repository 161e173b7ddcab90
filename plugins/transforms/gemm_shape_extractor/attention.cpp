// Attention multiplies Q by K and the scores by V, for each pair that its mask leaves. Heads of Q
// may share those of K and V.
#include "common/model/attention.hpp"

#include <algorithm>

#include "common/libraries/onednn/memory.hpp"
#include "problem.hpp"

namespace perfhost::model {
namespace {

/// The elements that one call touches.
struct AttentionTensors {
  std::int64_t query, key, value, result;
};

/// `pairs` are those of one of the GEMM's batches.
Work attention_work(const GemmProblem& problem, const Gemm& gemm, double pairs,
                    const AttentionTensors& elements) {
  const double passes = problem.direction == "backward" ? 2.5 : 1;  // five products for two
  const double macs = static_cast<double>(product({gemm.batch, gemm.k})) * pairs * passes;
  const std::string_view value_type = onednn::find_memory(problem.mds.value_or(""), "val").dtype;
  return {GemmWork::of(gemm, macs, problem),
          bytes_of({{elements.query, problem.src_type()},
                    {elements.key, problem.wei_type()},
                    {elements.value, value_type.empty() ? problem.wei_type() : value_type},
                    {elements.result, problem.dst_type()}},
                   passes_of(problem))};
}

Work count_packed(const GemmProblem& problem) {
  const Keyed keyed = readable(Keyed::parse(problem.shape));
  const auto size = [&](std::string_view key) { return size_of(keyed, key); };
  const std::int64_t mean_keys = size("pairs") / std::max<std::int64_t>(size("tq"), 1);
  const Gemm gemm{size("hq"), size("tq"), mean_keys, sum(size("dk"), size("dv"))};
  const std::int64_t queries = product({size("tq"), size("hq")});
  const std::int64_t keys = product({size("tk"), size("hk")});
  return attention_work(problem, gemm, static_cast<double>(size("pairs")),
                        {product({queries, size("dk")}), product({keys, size("dk")}),
                         product({keys, size("dv")}), product({queries, size("dv")})});
}

}  // namespace

Work count_attention(const GemmProblem& problem) {
  if (problem.shape.starts_with("tq")) return count_packed(problem);
  auto operands = parse_matrices(problem.shape, 3);
  const Matrices& query = operands[0];
  Matrices& key = operands[1];
  Matrices& value = operands[2];
  if (query.columns != key.rows || key.columns != value.rows) throw Uncountable::unreadable();
  const Gemm gemm{product(query.stack), query.rows, key.columns, sum(key.rows, value.columns)};
  if (gemm.macs() == 0) return attention_work(problem, gemm, 0, {});
  const Mask mask = Mask::parse(problem.aux.value_or(""));
  key.columns = value.rows = mask.keys_seen(gemm.m, gemm.n);
  return attention_work(
      problem, gemm, mask.pairs(gemm.m, gemm.n),
      {query.stored_elements(problem, "query"), key.stored_elements(problem, "key"),
       value.stored_elements(problem, "val"), product({gemm.batch, gemm.m, value.columns})});
}

}  // namespace perfhost::model
