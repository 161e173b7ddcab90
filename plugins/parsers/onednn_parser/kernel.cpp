#include "kernel.hpp"

#include <algorithm>
#include <perfhost/model/data_types.hpp>
#include <perfhost/model/operations.hpp>

#include "common/base/text.hpp"
#include "common/libraries/onednn/memory.hpp"
#include "header.hpp"
#include "shape.hpp"

namespace perfhost::onednn {
namespace {

std::string_view op_of(std::string_view kind) {
  consume_suffix(kind, "_v2");
  if (kind == "logsoftmax") return model::op::softmax;
  return kind == "gemm" || kind == "gemm_api" ? model::op::matmul : kind;
}

std::string_view direction_of(std::string_view prop_kind) {
  if (prop_kind.starts_with("forward")) return "forward";
  if (prop_kind == "backward_bias") return "backward_weights";
  return prop_kind.starts_with("backward") ? prop_kind : "";
}

/// The first tensor in each role.
struct Operands {
  Memory src;
  Memory wei;
  Memory dst;

  void add(const Memory& memory) {
    Memory* const role = role_of(memory.name);
    if (role != nullptr && role->name.empty() && memory.is_present()) *role = memory;
  }

  Memory* role_of(std::string_view name) {
    if (name == "src" || name == "data" || name == "src_layer" || name == "src_a" ||
        name == "query" || name == "in0") {
      return &src;
    }
    if (name == "wei" || name == "wei_layer" || name == "src_b" || name == "key" ||
        name == "wei_gate") {
      return &wei;
    }
    return name == "dst" || name == "dst_layer" || name == "out0" ? &dst : nullptr;
  }
};

[[gnu::flatten]] Operands operands_of(const Body& body) {
  Operands operands;
  for (Halves rest{{}, body.mds}; !rest.after.empty();) {
    rest = cut(rest.after, ' ');
    operands.add(parse_memory(rest.before));
  }
  if (body.problem.starts_with("query:")) {
    for (const std::string_view tensor : split(body.problem, ',')) {
      operands.add(parse_memory(tensor));
    }
  }
  if (operands.src.name == "data" && operands.dst.name.empty()) operands.dst = operands.src;
  return operands;
}

/// attr-fpmath only permits a narrower type. On a CPU, just the kernels with hardware for it do so.
std::string_view narrowed_f32(const VerboseKernel& kernel) {
  const std::string_view attrs = kernel.body.attrs;
  const std::size_t at = attrs.find("attr-fpmath");
  if (at == std::string_view::npos) return "f32";
  std::string_view mode = cut(attrs.substr(at), ':').after;
  mode = consume_while(mode, [](char c) { return c != ':' && c != ' '; });
  const auto impl_has = [&](std::string_view part) { return contains(kernel.impl, part); };
  const bool is_gpu = kernel.engine == "gpu";
  if (mode == "tf32") return is_gpu || (impl_has("amx") && impl_has("10_2")) ? mode : "f32";
  if (!is_gpu && !impl_has("amx") && !impl_has("acl") && !impl_has("bf16")) return "f32";
  if (mode == "any") return "bf16";
  return mode == "bf16" || mode == "f16" ? mode : "f32";
}

std::string_view multiply_type(const VerboseKernel& kernel, const Operands& operands) {
  if (operands.wei.name.empty()) return model::dtype_class(operands.src.dtype);
  // In backward_data, src is the result, which may be wider than the factors.
  const Memory& input = kernel.direction == "backward_data" ? operands.dst : operands.src;
  const std::string_view type = model::dtype_class(input.dtype);
  const std::string_view weights = model::dtype_class(operands.wei.dtype);
  if (type == "f8" && weights.ends_with("f16")) return weights;
  return type == "f32" ? narrowed_f32(kernel) : type;
}

}  // namespace

bool describe_kernel(const Head& head, const Header& header, Dialect dialect,
                     VerboseKernel& kernel) {
  kernel.head = head;
  const auto found = read_body(head, dialect);
  if (!found) return false;
  const Body& body = kernel.body = *found;

  const std::string_view marker = marker_texts[static_cast<std::size_t>(dialect.marker)];
  kernel.marker = cut_last(marker, '_').before;
  kernel.library = "onednn";
  if (head.event != Event::exec) kernel.event = head.is_timed() ? "create" : "note";
  kernel.engine = contains(body.engine, "gpu") ? "gpu" : cut(body.engine, ':').before;
  apply_header(header, dialect, body.engine, kernel);
  kernel.native_op = body.kind;
  if (head.is_timed() || !body.engine.empty()) kernel.op = op_of(body.kind);
  kernel.name = body.name;
  kernel.impl = body.impl;
  kernel.direction = direction_of(body.prop_kind);

  const Operands operands = operands_of(body);
  kernel.src_dtype = operands.src.dtype;
  kernel.wei_dtype = operands.wei.dtype;
  kernel.dst_dtype = operands.dst.dtype;
  kernel.dtype = multiply_type(kernel, operands);
  kernel.generation = dialect.marker;
  kernel.src_rank = rank_of(operands.src.tag);
  kernel.shape = current_shape(kernel.op, body, kernel.src_rank, kernel.generation);
  return true;
}

[[gnu::flatten]] bool change_problem(VerboseKernel& kernel, std::string_view problem) {
  const auto is_plain = [](std::string_view field) {
    return !field.empty() && !is_space(field.front()) && is_digit(field.back()) &&
           (is_digit(field.front()) || !contains(field, ":"));
  };
  if (!kernel.head.is_timed() || kernel.body.kind == "sdpa" || !is_plain(kernel.body.problem) ||
      !is_plain(problem))
    return false;
  kernel.body.problem = problem;
  kernel.shape = current_shape(kernel.op, kernel.body, kernel.src_rank, kernel.generation);
  return true;
}

}  // namespace perfhost::onednn
