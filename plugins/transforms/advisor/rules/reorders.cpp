// Rules on time spent moving data between layouts.
#include <fmt/core.h>

#include <algorithm>
#include <perfhost/model/operations.hpp>
#include <range/v3/numeric/accumulate.hpp>
#include <range/v3/view/filter.hpp>
#include <set>

#include "../rule.hpp"
#include "common/base/text.hpp"
#include "common/libraries/onednn/memory.hpp"
#include "common/model/dims.hpp"
#include "common/model/keyed.hpp"

namespace perfhost::advisor {
namespace {

constexpr double heavy_pct = 30;

bool same_layout(const onednn::Memory& a, const onednn::Memory& b) {
  return a.dtype == b.dtype && a.tag == b.tag && a.strides == b.strides;
}

struct Conversion {
  onednn::Memory from;
  onednn::Memory to;
};

// Nothing unless the step is a reorder that is more than a copy.
std::optional<Conversion> conversion_of(const Step& step) {
  if (!step.is_reorder()) return std::nullopt;
  const auto memories = onednn::parse_memories(step.details->mds);
  if (memories.size() != 2) return std::nullopt;
  if (same_layout(memories[0], memories[1]) && memories[0].flags == memories[1].flags) {
    return std::nullopt;
  }
  return Conversion{memories[0], memories[1]};
}

double elements_of(const model::Dims& dims) {
  double count = 1;
  for (const std::int64_t size : dims) count *= static_cast<double>(size);
  return count;
}

// Layout alone does not tell weights from activations: both may be `ab`, or channels-last.
bool has_weights_of_size(const profile::Layer& consumer, const std::string& shape) {
  const auto tensors = model::parse_tensors(shape);
  if (!tensors || consumer.op == model::op::rnn) return tensors.has_value();
  const double elements = elements_of(tensors->front());
  if (const auto operands = model::parse_tensors(consumer.shape)) {
    // A batch of right operands, as in attention, is not weights.
    const model::Dims& right = operands->back();
    return right.size() >= 2 && elements == elements_of(right) &&
           elements == elements_of({right.end() - 2, right.end()});
  }
  const auto sizes = model::Keyed::parse(consumer.shape);
  if (!sizes) return false;
  const auto size = [&](const char* key) {
    return static_cast<double>(sizes->find(key).value_or(1));
  };
  const double window = consumer.op == model::op::inner_product
                            ? size("id") * size("ih") * size("iw")
                            : size("kd") * size("kh") * size("kw");
  return elements * size("g") == size("ic") * size("oc") * window;
}

bool packs_weights(const Step& reorder, const Step& consumer) {
  const auto conversion = conversion_of(reorder);
  if (!conversion) return false;
  const auto memories = onednn::parse_memories(consumer.details->mds);
  return std::any_of(memories.begin(), memories.end(),
                     [&](const onednn::Memory& memory) {
                       return contains(memory.name, "wei") && !contains(memory.name, "diff") &&
                              same_layout(memory, conversion->to);
                     }) &&
         has_weights_of_size(*consumer.layer, reorder.layer->shape);
}

bool undoes(const Step& second, const Step& first) {
  if (first.layer->shape != second.layer->shape) return false;
  const auto there = conversion_of(first);
  const auto back = conversion_of(second);
  return there && back && same_layout(there->from, back->to) && same_layout(there->to, back->from);
}

Claims claim_whole(const Workload& workload, const std::set<const Step*>& steps) {
  return claim(workload, [&](const Step& step) { return steps.contains(&step) ? step.ms : 0; });
}

Claims other_reorders(const Workload& workload) {
  return claim(workload, [](const Step& step) { return step.is_reorder() ? step.ms : 0; });
}

double reorder_ms(const Workload& workload) {
  return ranges::accumulate(workload.steps | ranges::views::filter(&Step::is_reorder), 0.0, {},
                            &Step::ms);
}

bool is_reorder_heavy(const Workload& workload) {
  return workload.percent_of_time(reorder_ms(workload)) > heavy_pct;
}

// Pairs of reorders with no other kind of step between them.
Claims round_trips(const Workload& workload) {
  constexpr std::size_t max_looked_back = 8;
  std::set<const Step*> paired;
  std::vector<const Step*> open;
  for (const Step& step : workload.steps) {
    if (!step.is_reorder() || open.size() > max_looked_back) open.clear();
    if (!step.is_reorder() || step.is_claimed) continue;
    const auto first = std::find_if(open.begin(), open.end(),
                                    [&](const Step* earlier) { return undoes(step, *earlier); });
    if (first == open.end()) {
      open.push_back(&step);
    } else {
      paired.insert({*first, &step});
      open.erase(first);
    }
  }
  return claim_whole(workload, paired);
}

std::string layouts(const Step& step) {
  const auto conversion = conversion_of(step);
  if (!conversion) return {};
  if (conversion->from.tag == conversion->to.tag) {
    return conversion->from.dtype == conversion->to.dtype
               ? "to other strides"
               : fmt::format("{} to {}", conversion->from.dtype, conversion->to.dtype);
  }
  return fmt::format("{} to {}", conversion->from.tag, conversion->to.tag);
}

}  // namespace

MaybeFinding weight_reorders(const Workload& workload) {
  std::set<const Step*> packing;
  const Step* consumer = nullptr;
  bool is_training = false;
  for (auto step = workload.steps.rbegin(); step != workload.steps.rend(); ++step) {
    is_training = is_training || step->layer->direction.starts_with("backward");
    if (!step->is_reorder()) consumer = &*step;
    // In a single pass, packing the weights is set-up.
    const bool repeats = step->layer->position && step->layer->calls > 1;
    if (repeats && consumer != nullptr && packs_weights(*step, *consumer)) packing.insert(&*step);
  }
  const Claims claims = claim_whole(workload, packing);
  if (claims.empty()) return std::nullopt;
  return finding_of(
      claims,
      fmt::format("Weights are packed for the next operation in every iteration, by {}. {}",
                  counted(claims.size(), "reorder"), cite_largest(claims, layouts)),
      is_training
          ? "Training changes the weights, so they cannot be packed once. Try keeping "
            "them, and their gradients, in the layout that the library asks for."
          : "Pack the weights once and keep them. In PyTorch try a frozen graph with oneDNN "
            "fusion; optimize_for_inference alone may leave these reorders in.");
}

MaybeFinding layout_round_trips(const Workload& workload) {
  const Claims claims = round_trips(workload);
  // Where they are the lesser part of a larger fault, reorder_heavy tells the whole of it.
  if (claims.empty() ||
      (is_reorder_heavy(workload) && sum_ms(claims) < sum_ms(other_reorders(workload)) / 2)) {
    return std::nullopt;
  }
  return finding_of(
      claims,
      fmt::format("Tensors go to another layout and straight back, in {} of reorders. {}",
                  counted(claims.size() / 2, "pair"), cite_largest(claims, layouts)),
      "Keep one layout between layers: try channels_last, or graph fusion. channels_last can add "
      "weight reorders, so compare the two runs for the net gain.");
}

MaybeFinding reorder_heavy(const Workload& workload) {
  const Claims claims = other_reorders(workload);
  if (claims.empty() || !is_reorder_heavy(workload)) return std::nullopt;
  std::string evidence =
      fmt::format("Reorders take {} of {} ({:.0f}%).", present::in_ms(reorder_ms(workload)),
                  present::in_ms(workload.ms), workload.percent_of_time(reorder_ms(workload)));
  if (const Claims trips = round_trips(workload); !trips.empty()) {
    evidence += fmt::format(" Of that, {} is in round trips to another layout and back.",
                            present::in_ms(sum_ms(trips)));
  }
  const bool convolves = std::ranges::any_of(
      workload.steps, [](const Step& step) { return model::is_convolution(step.layer->op); });
  return finding_of(
      claims, evidence + ' ' + cite_largest(claims, layouts),
      fmt::format("Try giving the model its data in the layout and type that its kernels use: "
                  "{}graph fusion lets layers pass tensors on as they are.",
                  convolves ? "channels_last or " : ""));
}

}  // namespace perfhost::advisor
