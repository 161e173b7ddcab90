#include "operator.hpp"

#include <perfhost/model/classify.hpp>
#include <perfhost/model/collectives.hpp>
#include <perfhost/model/operations.hpp>
#include <perfhost/text.hpp>

#include "common/model/operators.hpp"
#include "common/timeline/context.hpp"
#include "common/timeline/names.hpp"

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

}  // namespace

Operator::Operator(std::string_view event_name, Role event_role)
    : name(event_name), role(event_role) {
  if (role == Role::op || role == Role::annotation) {
    communicates = model::category_of_kernel(name) == model::Category::communication &&
                   (role == Role::op || (contains(name, "ccl:") && !contains(name, " ")));
  }
  switch (role) {
    case Role::op: break;
    case Role::annotation:
      op = "annotation";
      batch = ServingBatch::named(name);
      kind = is_profiler_step() || batch ? model::SpanKind::step : model::SpanKind::annotation;
      is_users_range =
          !is_profiler_step() && !communicates && !name.starts_with("## Call CompiledFxGraph");
      if (name.starts_with("Optimizer.")) training_pass = timeline::pass::optimizer;
      return;
    case Role::module:
      op = "module";
      kind = model::SpanKind::module;
      name.erase(0, module_prefix.size());
      return;
    case Role::runtime:
      kind = timeline::kind_of_runtime_call(name);
      op = kind == model::SpanKind::sync ? model::op::wait : model::op::runtime;
      replays_graph = contains(name, "GraphLaunch");
      return;
  }
  op = op_named(name);
  if (op == "autograd") {
    training_pass = timeline::pass::backward;
    communicates = false;
  }
  if (name == "record_param_comms" || name.starts_with(gloo_prefix))
    op = model::collective_named(name);
  work_model = find_work_model(name, op);
  if (work_model != nullptr && !work_model->op.empty()) op = work_model->op;
  direction = direction_named(name, op);
  computes = model::multiplies(op) && op != model::op::rnn;
  is_overhead = op == model::op::slice || op == "transpose" || op == "permute" || op == "resize" ||
                (communicates && !name.starts_with(gloo_prefix));
  needs_gpu = (contains(name, "cudnn_") && name != "aten::cudnn_is_acceptable") ||
              contains(name, "miopen_") || name.starts_with("aten::_flash_attention") ||
              name.starts_with("aten::_efficient_attention");
}

bool Operator::is_like(const Operator& other) const {
  return op == other.op || (is_convolution(op) && is_convolution(other.op));
}

}  // namespace perfhost::pytorch
