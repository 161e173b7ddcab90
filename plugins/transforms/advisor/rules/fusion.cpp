// Rules on kernels that pass a tensor through memory although one kernel could keep it in
// registers.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>

#include "../rule.hpp"
#include "common/base/text.hpp"

namespace perfhost::advisor {
namespace {

using model::Category;
using Sequence = std::vector<const Step*>;

/// The layers that do work, in their order. Empty unless the log shows which follows which:
/// oneDNN's leaves out what the framework runs between its calls.
Sequence working_order(const Workload& workload) {
  Sequence order;
  if (workload.feeds_device() || workload.first().library == "onednn") return order;
  for (const Step& step : workload.steps) {
    if (step.layer->position && !step.is(Category::overhead)) order.push_back(&step);
  }
  return order;
}

bool maps_tensor(const Step& step) {
  return step.is(Category::elementwise) || step.is(Category::data_movement);
}

/// From `at`, past a few layers that only scale, mask or convert.
std::size_t past_maps(const Sequence& order, std::size_t at) {
  constexpr std::size_t max_between = 6;
  for (const std::size_t end = std::min(order.size(), at + max_between);
       at < end && maps_tensor(*order[at]);)
    ++at;
  return at;
}

/// Whether the second product takes what the first gives, one matrix for each head.
bool passes_scores(const profile::Layer& first, const profile::Layer& second) {
  if (first.op != model::op::matmul || second.op != model::op::matmul) return false;
  if (!first.m || !second.m)
    return contains(first.native_op, "bmm") && contains(second.native_op, "bmm");
  return first.batch > 1 && first.batch == second.batch && first.m == second.m &&
         first.n == second.k;
}

bool is_compiled(const profile::Layer& layer) {
  return contains(layer.name, "triton_") || contains(layer.name, "cpp_fused");
}

std::string names_of(std::span<const Step* const> chain) {
  constexpr std::size_t max_named = 6;
  std::vector<std::string_view> names;
  for (const Step* step : chain.first(std::min(chain.size(), max_named)))
    names.emplace_back(step->layer->native_op.empty() ? step->layer->op : step->layer->native_op);
  return join(names) +
         (chain.size() > max_named ? fmt::format(" and {} more", chain.size() - max_named) : "");
}

}  // namespace

MaybeFinding unfused_attention(const Workload& workload) {
  const Sequence order = working_order(workload);
  std::map<const Step*, double> at_stake;
  const Step* first = nullptr;
  std::size_t count = 0;
  double products_ms = 0;
  for (std::size_t scores = 0; scores < order.size(); ++scores) {
    const std::size_t softmax = past_maps(order, scores + 1);
    if (softmax >= order.size() || order[softmax]->layer->op != model::op::softmax) continue;
    const std::size_t values = past_maps(order, softmax + 1);
    if (values >= order.size() || !passes_scores(*order[scores]->layer, *order[values]->layer))
      continue;
    for (std::size_t between = scores + 1; between < values; ++between)
      at_stake[order[between]] = order[between]->ms;
    products_ms += order[scores]->ms + order[values]->ms;
    if (count++ == 0) first = order[scores];
  }
  const Claims claims = claim(workload, [&](const Step& step) { return at_stake[&step]; });
  if (claims.empty()) return std::nullopt;
  const std::string& library = workload.first().library;
  return finding_of(claims,
                    fmt::format("Attention runs as a product, a softmax and a product in {}, so "
                                "its scores pass through memory. The products "
                                "take {}, and what runs between them {}. The first is {}.",
                                counted(count, "place"), present::in_ms(products_ms),
                                present::in_ms(sum_ms(claims)), cite(*first->layer)),
                    library == "pytorch" ? "Call torch.nn.functional.scaled_dot_product_attention; "
                                           "in Transformers, load the model with "
                                           "attn_implementation=\"sdpa\". If you do already, a "
                                           "mask or a type has forced its math backend."
                    : library == "onnxruntime"
                        ? "Fuse it into one node: python -m onnxruntime.transformers.optimizer "
                          "--input model.onnx --output fused.onnx"
                        : "Use the library's fused attention, which never writes the scores.");
}

// One fused kernel is taken to last as long as the slowest of the chain.
MaybeFinding elementwise_chain(const Workload& workload) {
  constexpr std::size_t min_length = 3;
  constexpr double min_pct = 10;
  const Sequence order = working_order(workload);
  const auto is_link = [](const Step* step) {
    return !step->is_claimed && !is_compiled(*step->layer) &&
           step->layer->op != model::op::unattributed &&
           (maps_tensor(*step) || step->layer->op == model::op::reduction);
  };
  std::map<const Step*, double> at_stake;
  std::span<const Step* const> heaviest;
  double heaviest_ms = 0;
  double all_ms = 0;
  std::size_t count = 0;
  for (auto end = order.begin(); end != order.end();) {
    const auto begin = std::find_if(end, order.end(), is_link);
    end = std::find_if_not(begin, order.end(), is_link);
    const std::span<const Step* const> chain(begin, end);
    if (chain.size() < min_length || std::ranges::count_if(chain, [](const Step* step) {
                                       return step->is(Category::elementwise);
                                     }) < 2)
      continue;
    double ms = 0;
    for (const Step* step : chain) ms += at_stake[step] = step->ms;
    at_stake[*std::ranges::max_element(chain, {}, &Step::ms)] = 0;
    all_ms += ms;
    ++count;
    if (ms <= heaviest_ms) continue;
    heaviest = chain;
    heaviest_ms = ms;
  }
  const Claims claims = claim(workload, [&](const Step& step) { return at_stake[&step]; });
  if (claims.empty() || workload.percent_of_time(sum_ms(claims)) < min_pct) return std::nullopt;
  const std::string& library = workload.first().library;
  return finding_of(
      claims,
      fmt::format("Element-wise operators, copies and reductions run one after another in {}, for "
                  "{}. The heaviest takes {}: {}, from {}.",
                  counted(count, "chain"), present::in_ms(all_ms), present::in_ms(heaviest_ms),
                  names_of(heaviest), cite(*heaviest.front()->layer)),
      library == "pytorch" ? "torch.compile(model) fuses those that pass a tensor on to each "
                             "other. So do the fused forms of common "
                             "chains: torch.nn.RMSNorm, or fused=True in the optimizer."
      : library == "onnxruntime"
          ? "Check that graph_optimization_level is ORT_ENABLE_ALL, which fuses the common chains."
          : "Fuse those that pass a tensor on to each other, so that it crosses memory once.");
}

}  // namespace perfhost::advisor
