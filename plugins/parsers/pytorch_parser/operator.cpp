#include "operator.hpp"

#include <perfhost/model/operations.hpp>
#include <perfhost/text.hpp>

#include "common/model/operators.hpp"

namespace perfhost::pytorch {
namespace {

using model::is_convolution;

/// The engine's own events, and the nodes of the backward graph, such as AddmmBackward0.
bool is_autograd(std::string_view name) {
  return name.starts_with("autograd::") || name.starts_with("torch::autograd::") ||
         (contains(name, "Backward") && !contains(name, "::"));
}

std::string op_named(std::string_view name) {
  if (is_autograd(name)) return "autograd";
  for (const std::string_view suffix : {"_backward_input", "_backward_weight", "_mode"}) {
    if (contains(name, "convolution") && name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  return model::op_of(model::Framework::pytorch, name);
}

std::string_view direction_named(std::string_view name, std::string_view op) {
  if (name.ends_with("_backward_input")) return "backward_data";
  if (name.ends_with("_backward_weight")) return "backward_weights";
  if (contains(name, "_backward") || op == "autograd") return "backward";
  const bool has_two = is_convolution(op) || op == model::op::sdpa || op == model::op::pooling ||
                       op == model::op::softmax || op == model::op::rnn ||
                       op.ends_with("_normalization");
  return has_two ? "forward" : "";
}

/// A copy without `Async` in its name returns only when the device has done it.
model::SpanKind kind_of_runtime_call(std::string_view name) {
  const bool copies = contains(name, "Memcpy");
  if (contains(name, "Synchronize") || (copies && !contains(name, "Async")))
    return model::SpanKind::sync;
  const bool launches = copies || contains(name, "Launch") || contains(name, "Memset");
  return launches ? model::SpanKind::launch : model::SpanKind::op;
}

}  // namespace

Operator::Operator(std::string_view event_name, Role event_role)
    : name(event_name), role(event_role) {
  switch (role) {
    case Role::op: break;
    case Role::annotation:
      op = "annotation";
      kind =
          name.starts_with("ProfilerStep#") ? model::SpanKind::step : model::SpanKind::annotation;
      return;
    case Role::module:
      op = "module";
      kind = model::SpanKind::module;
      name.erase(0, module_prefix.size());
      return;
    case Role::runtime:
      op = "runtime";
      kind = kind_of_runtime_call(name);
      return;
  }
  op = op_named(name);
  direction = direction_named(name, op);
  computes = is_convolution(op) || op == model::op::matmul || op == model::op::sdpa;
  layout = computes ? find_compute_recipe(name) : find_memory_recipe(name, op);
  is_view = op == model::op::slice || op == "transpose" || op == "permute" || op == "resize";
  needs_gpu = contains(name, "cudnn_") || contains(name, "miopen_") ||
              name.starts_with("aten::_flash_attention") ||
              name.starts_with("aten::_efficient_attention");
}

bool Operator::is_like(const Operator& other) const {
  return op == other.op || (is_convolution(op) && is_convolution(other.op));
}

}  // namespace perfhost::pytorch
