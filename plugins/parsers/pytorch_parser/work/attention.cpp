// Attention: over batches of equal sequences, over packed ones, and over a paged cache.
#include <algorithm>
#include <cmath>
#include <perfhost/model/data_types.hpp>
#include <perfhost/model/operations.hpp>
#include <utility>

#include "common/model/tensors.hpp"
#include "models.hpp"
#include "traffic.hpp"

namespace perfhost::pytorch {
namespace {

using model::Accuracy;
using model::Dims;

/// Where attention has its arguments. K and V follow Q, and the gradient of a backward call leads.
struct AttentionPlaces {
  std::size_t query = 0;
  std::optional<std::size_t> causal = {};
  std::optional<std::size_t> window = {};   ///< to the left, and then to the right
  std::optional<std::size_t> starts = {};   ///< of the packed sequences, and the end of the last
  std::optional<std::size_t> longest = {};  ///< of the queries, and then of the keys
  bool is_heads_first =
      true;  ///< [..., heads, positions, size], and not [batch, positions, heads, size]
  bool is_bottom_right = false;
  bool is_paged = false;  ///< K and V are the whole cache
};

/// FlashAttention's own convention.
AttentionPlaces flash(AttentionPlaces at) {
  at.is_heads_first = false;
  at.is_bottom_right = true;
  return at;
}

model::Mask mask_of(const Arguments& arguments, const AttentionPlaces& at) {
  // The memory-efficient kernels number their masks: none, top left, bottom right.
  const std::int64_t kind = at.causal ? arguments.number(*at.causal).value_or(0) : 0;
  model::Mask mask{kind > 0, at.is_bottom_right || kind == 2};
  if (at.window && arguments.number(*at.window) >= 0)
    mask.window_left = arguments.number(*at.window);
  if (at.window && arguments.number(*at.window + 1) >= 0)
    mask.window_right = arguments.number(*at.window + 1);
  return mask;
}

/// Whether a count of pairs fits the shape's integers.
bool is_countable(double pairs) { return pairs >= 0 && pairs < 0x1p62; }

/// Without the lengths, each query is taken to see as many keys as one of the longest sequence.
void bound_by_longest(Work& work, const Arguments& arguments, const AttentionPlaces& at) {
  NeedsLengths need = *work.needs<NeedsLengths>();
  model::PackedAttention& attention = need.attention;
  const Dims starts = at.starts ? arguments.tensor(*at.starts) : Dims();
  if (starts.size() != 1 || !at.longest) return;
  const std::int64_t longest_q = arguments.number(*at.longest).value_or(0);
  const std::int64_t longest_k = arguments.number(*at.longest + 1).value_or(0);
  const auto max_keys = model::element_count({starts[0] - 1, longest_k});
  if (longest_q < 1 || longest_k < 1 || max_keys < 1) return;
  attention.keys = at.is_paged ? *max_keys : std::min(attention.keys, *max_keys);
  const bool are_equal = !at.is_paged && attention.keys == max_keys &&
                         attention.queries == model::element_count({starts[0] - 1, longest_q});
  const double keys_of_query =
      are_equal || longest_q == longest_k
          ? need.mask.pairs(longest_q, longest_k) / static_cast<double>(longest_q)
          : static_cast<double>(longest_k);
  const double pairs = std::round(keys_of_query * static_cast<double>(attention.queries));
  if (!is_countable(pairs)) return;
  attention.pairs = static_cast<std::int64_t>(pairs);
  work.shape = model::format_attention(attention);
  work.accuracy = are_equal ? Accuracy::exact : Accuracy::upper_bound;
}

/// Q is [tokens, heads, size], and K and V are [..., heads, size].
Work packed_work(const Arguments& arguments, const AttentionPlaces& at, Dims q, const Dims& k,
                 const Dims& v) {
  Work work = typed(arguments, at.query, at.query + 1);
  if (q.size() != 3 || k.size() < 3 || v.size() != k.size()) return work;
  const std::int64_t keys = model::element_count({k.begin(), k.end() - 2}).value_or(0);
  work.open = NeedsLengths{
      {q[0], keys, q[1], k[k.size() - 2], q[2], v.back()}, mask_of(arguments, at), at.is_paged};
  bound_by_longest(work, arguments, at);
  return work;
}

Work attention_work(const Arguments& arguments, const AttentionPlaces& at) {
  const std::size_t first = at.query;
  Dims q = arguments.tensor(first);
  Dims k = arguments.tensor(first + 1);
  Dims v = arguments.tensor(first + 2);
  const bool has_starts = at.starts && !arguments.tensor(*at.starts).empty();
  if (has_starts && q.size() == 4 && q[0] == 1) q.erase(q.begin());
  if (has_starts || at.is_paged || (!at.is_heads_first && q.size() != 4))
    return packed_work(arguments, at, q, k, v);

  Work work = typed(arguments, first, first + 1);
  for (Dims* dims : {&q, &k, &v}) {
    if (dims->size() < (at.is_heads_first ? 2 : 4)) return work;
    if (!at.is_heads_first) std::swap((*dims)[1], (*dims)[2]);
  }
  model::Mask mask = mask_of(arguments, at);
  if (q[q.size() - 2] == k[k.size() - 2]) mask.is_bottom_right = false;
  work.aux = mask.text();
  work.shape = model::format_attention(q, k, v);
  q.back() = v.back();
  if (first > 0)
    return with_strides(std::move(work), arguments, {0, first, first + 1, first + 2}, {}, 2);
  return with_strides(std::move(work), arguments, {first, first + 1, first + 2}, q);
}

WorkReader attention(AttentionPlaces at) {
  return [at](const Arguments& arguments) { return attention_work(arguments, at); };
}

/// Each new token sees its whole sequence. The cache of keys follows Q, and has its heads along
/// `heads_axis`.
WorkReader paged_decode(std::size_t query, std::size_t heads_axis) {
  return [=](const Arguments& arguments) {
    Work work = typed(arguments, query, query + 1);
    const Dims q = arguments.tensor(query);
    const Dims cache = arguments.tensor(query + 1);
    if (q.size() == 3 && cache.size() >= 4)
      work.open = NeedsLengths{{q[0], 0, q[1], cache[heads_axis], q[2], q[2]}, {true}, true};
    return work;
  };
}

/// vLLM's one operator for all its backends. K and V are the new tokens' alone, and the layer's
/// window and its cache's type are no arguments.
Work unified_attention(const Arguments& arguments) {
  Work work = packed_work(arguments, {.is_paged = true}, arguments.tensor(0), arguments.tensor(1),
                          arguments.tensor(2));
  if (auto* need = std::get_if<NeedsLengths>(&work.open))
    need->mask.is_causal = need->hides_window = true;
  if (model::dtype_class(work.src_dtype) == "f8") work.wei_dtype = work.src_dtype;
  if (!arguments.type(3).empty()) work.dst_dtype = arguments.type(3);
  return work;
}

struct Lengths {
  double keys = 0;
  double pairs = 0;
  Accuracy accuracy = Accuracy::exact;
};

/// A request's query i sees Sk - Sq + i + 1 keys under a causal mask.
std::optional<Lengths> lengths_of(const Requests& requests, bool is_prefill, bool is_causal) {
  const auto real = [](std::int64_t count) { return static_cast<double>(count); };
  const double sq = real(requests.sq);
  const bool is_whole = requests.sk && requests.sq_sq && requests.sq_sk;
  if (sq == 0) return Lengths();
  if (!is_whole && (!is_prefill || requests.count == 0)) return std::nullopt;
  // A prompt is taken to have nothing in the cache, and prompts to be of one length.
  const double sq_sq = requests.sq_sq ? real(*requests.sq_sq) : sq * sq / real(requests.count);
  const double sq_sk = is_whole ? real(*requests.sq_sk) : sq_sq;
  return Lengths{is_whole ? real(*requests.sk) : sq, is_causal ? sq_sk - ((sq_sq - sq) / 2) : sq_sk,
                 is_whole ? Accuracy::exact : Accuracy::estimate};
}

/// Some backends run the prompts and the rest in one call, and some in two.
std::optional<Lengths> lengths_for(const NeedsLengths& need, const ServingBatch& batch) {
  const auto prefill = lengths_of(batch.prefill, true, need.mask.is_causal);
  const auto decode = lengths_of(batch.decode, false, need.mask.is_causal);
  const std::int64_t queries = need.attention.queries;
  if (queries == batch.tokens() || (need.is_paged && queries > batch.tokens())) {
    if (!prefill || !decode) return std::nullopt;
    return Lengths{prefill->keys + decode->keys, prefill->pairs + decode->pairs, prefill->accuracy};
  }
  if (batch.prefill.sq == batch.decode.sq) return std::nullopt;
  return queries == batch.prefill.sq ? prefill : queries == batch.decode.sq ? decode : std::nullopt;
}

}  // namespace

WorkModels attention_models() {
  WorkModels models{
      {"aten::scaled_dot_product_attention", attention({0, 5}), wrapper},
      {"aten::_scaled_dot_product_flash_attention",
       attention({.causal = 4, .is_bottom_right = true})},
      {"aten::_scaled_dot_product_flash_attention_backward",
       attention({.query = 1, .causal = 11, .is_bottom_right = true})},
      {"aten::_scaled_dot_product_flash_attention_for_cpu", attention({0, 4})},
      {"aten::_scaled_dot_product_flash_attention_for_cpu_backward", attention({1, 7})},
      {"aten::_scaled_dot_product_efficient_attention aten::_scaled_dot_product_cudnn_attention",
       attention({0, 6})},
      {"aten::_scaled_dot_product_efficient_attention_backward", attention({1, 11})},
      {"aten::_scaled_dot_product_cudnn_attention_backward aten::_cudnn_attention_backward",
       attention({1, 14})},
      {"aten::_cudnn_attention_forward", attention({0, 10})},
      {"aten::_scaled_dot_product_fused_attention_overrideable", attention({0, 5})},
      {"aten::_scaled_dot_product_fused_attention_overrideable_backward", attention({1, 13})},
      {"aten::_efficient_attention_forward",
       attention({.causal = 9, .starts = 4, .longest = 6, .is_heads_first = false})},
      {"aten::_efficient_attention_backward",
       attention({.query = 1, .causal = 14, .starts = 6, .longest = 8, .is_heads_first = false})},
      {"aten::_flash_attention_forward",
       attention(flash({.causal = 8, .window = 11, .starts = 3, .longest = 5}))},
      {"aten::_flash_attention_backward",
       attention(flash({.query = 1, .causal = 11, .window = 15, .starts = 6, .longest = 8}))},
      {"flash_attn::_flash_attn_forward aiter::mha_fwd aiter::fmha_v3_fwd",
       attention(flash({.causal = 5, .window = 6}))},
      {"flash_attn::_flash_attn_backward",
       attention(flash({.query = 1, .causal = 11, .window = 12}))},
      {"flash_attn::_flash_attn_varlen_forward",
       attention(flash({.causal = 9, .window = 10, .starts = 3, .longest = 5}))},
      {"flash_attn::_flash_attn_varlen_backward",
       attention(flash({.query = 1, .causal = 15, .window = 16, .starts = 9, .longest = 11}))},
      {"aiter::mha_varlen_fwd",
       attention(flash({.causal = 12, .window = 13, .starts = 3, .longest = 5}))},
      {"aiter::mha_batch_prefill",
       attention(flash({.causal = 12, .window = 13, .starts = 3, .longest = 6, .is_paged = true}))},
      {"*paged_attention_ragged*", paged_decode(2, 2)},
      {"_C::paged_attention_v1", paged_decode(1, 1)},
      {"_C::paged_attention_v2 _rocm_C::paged_attention", paged_decode(4, 1)},
      {"vllm::unified_attention vllm::unified_attention_with_output", unified_attention},
  };
  for (WorkModel& each : models) {
    each.reads_values = true;
    each.op = model::op::sdpa;
  }
  return models;
}

Work completed(Work work, const ServingBatch& batch) {
  const auto* need = work.needs<NeedsLengths>();
  const auto lengths = need != nullptr ? lengths_for(*need, batch) : std::nullopt;
  if (!lengths || lengths->pairs == 0 || !is_countable(lengths->pairs)) return work;
  // A bound from the call's own arguments is worth more than a guess.
  if (!work.shape.empty() &&
      (work.accuracy == Accuracy::exact || lengths->accuracy != Accuracy::exact))
    return work;
  model::PackedAttention attention = need->attention;
  attention.keys = static_cast<std::int64_t>(lengths->keys);
  attention.pairs = static_cast<std::int64_t>(lengths->pairs);
  const auto window = need->mask.window_left;
  if (window && need->mask.is_causal && *window < attention.keys) {
    attention.pairs =
        std::min(attention.pairs,
                 model::element_count({attention.queries, *window + 1}).value_or(attention.pairs));
  }
  work.shape = model::format_attention(attention);
  work.accuracy = combined(lengths->accuracy,
                           window || need->hides_window ? Accuracy::upper_bound : Accuracy::exact);
  return work;
}

}  // namespace perfhost::pytorch
