#include "node_type.hpp"

#include <perfhost/number.hpp>
#include <perfhost/text.hpp>
#include <vector>

#include "common/model/operators.hpp"

namespace perfhost::tflite {
namespace {

std::string op_for(std::string_view word) { return model::op_of(model::Framework::tflite, word); }

/// Empty for a layout, and for X8 and X32, which only give a width.
std::string_view xnnpack_dtype(std::string_view token) {
  struct Spelling {
    std::string_view dtype;
    std::string_view tokens;
  };
  static constexpr Spelling spellings[]{{"f32", " F32 PF32 "},
                                        {"f16", " F16 PF16 "},
                                        {"bf16", " BF16 "},
                                        {"u8", " QU8 QDU8 "},
                                        {"s8", " QS8 PQS8 QC8 QD8 QP8 QC8W "},
                                        {"s4", " QC4W QB4W "}};
  const std::string whole_word = ' ' + std::string(token) + ' ';
  for (const Spelling& spelling : spellings) {
    if (contains(spelling.tokens, whole_word)) return spelling.dtype;
  }
  return {};
}

/// `Op (layout[, input[, output]][, weights])[ microkernel]`; the type of weights ends in W.
void describe_xnnpack(std::string_view label, Kernel& kernel) {
  const auto [name, rest] = cut(label, '(');
  const auto [tokens, microkernel] = cut(rest, ')');
  kernel.op = op_for(name);
  kernel.impl = trim(microkernel);
  for (std::string_view left = tokens; !left.empty();) {
    consume_while(left, [](char c) { return !is_letter(c); });
    const std::string_view token =
        consume_while(left, [](char c) { return is_letter(c) || is_digit(c); });
    const std::string_view dtype = xnnpack_dtype(token);
    if (dtype.empty()) continue;
    if (token.ends_with('W')) {
      kernel.wei_dtype = dtype;
      continue;
    }
    if (kernel.src_dtype.empty()) kernel.src_dtype = dtype;
    kernel.dst_dtype = dtype;
  }
  kernel.dtype = kernel.src_dtype.ends_with('8') ? "int8" : kernel.src_dtype;
}

Backend describe_kernel(std::string_view label, Kernel& kernel) {
  if (contains(label, " (N")) {
    describe_xnnpack(label, kernel);
    return Backend::xnnpack;
  }
  // The GPU's labels are `op N[ -> op N]...`: an operator and those fused into it.
  const auto parts = words(label);
  const bool is_gpu = parts.size() >= 2 && to_int(parts[1]);
  kernel.op = op_for(is_gpu ? parts[0] : label);
  return is_gpu ? Backend::gpu : Backend::other;
}

/// `key` is that of the type. Accelerators' compilers leave custom operators that act as delegates.
bool is_opaque(std::string_view key) {
  return (contains(key, "delegate") && key != "modifygraphwithdelegate") ||
         key == "edgetpucustomop" || key == "ethosu" || key == "neutrongraph" ||
         key == "dispatchop";
}

NodeType describe_row(const Row& row, Kernel& kernel) {
  std::string_view type = row.type;
  std::string_view name = row.name;
  if (consume(name, "Delegate/") || consume(type, "Delegate/")) {
    const std::string_view label = type == "DelegateOpInvoke" ? cut_last(name, ':').before : type;
    return {Role::kernel, describe_kernel(label, kernel)};
  }
  type = cut(type, '/').before;  // a description may follow
  const std::string key = cells::key(type);
  if (!is_opaque(key)) {
    kernel.op = op_for(type);
    return {};
  }
  kernel.op = delegate_op;
  if (contains(key, "xnnpack")) return {Role::delegate, Backend::xnnpack};
  const bool is_gpu = contains(key, "gpu") || contains(key, "metal");
  return {Role::delegate, is_gpu ? Backend::gpu : Backend::other};
}

}  // namespace

NodeType classify(const Row& row, Kernel& kernel) {
  const NodeType type = describe_row(row, kernel);
  if (type.role == Role::builtin || type.backend == Backend::xnnpack) kernel.engine = "cpu";
  if (type.backend == Backend::gpu) kernel.engine = "gpu";
  return type;
}

std::optional<std::int64_t> node_index(const Row& row) {
  const auto [outputs, index] = cut_last(row.name, ':');
  const bool is_node =
      outputs.starts_with('[') && outputs.ends_with(']') && outputs != "[Delegate]";
  return is_node ? to_int(index) : std::nullopt;
}

}  // namespace perfhost::tflite
