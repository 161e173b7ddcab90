// A primitive's attributes as --attr-* options. Values that the log does not hold are invented.
#include <fmt/format.h>

#include <bit>

#include "common/base/text.hpp"
#include "common/libraries/benchdnn/problem.hpp"

namespace perfhost::benchdnn {
namespace {

constexpr std::string_view some_scale = "0.5";
constexpr std::string_view some_zero_point = "1";

/// The name under which benchdnn derives this mask again. `per_oc` is the last dimension in a
/// matmul, the first (two, with groups) in other weights, and the second elsewhere.
std::string_view policy_of(const Problem& problem, std::string_view argument,
                           std::string_view mask_text) {
  const auto mask = static_cast<std::uint64_t>(to_int(mask_text).value_or(0));
  if (mask == 0) return "common";
  if (problem.kind == "matmul") {
    const std::uint64_t run = mask >> static_cast<unsigned>(std::countr_zero(mask));
    return run == 1 ? "per_oc" : run == 3 ? "per_ocic" : "per_tensor";
  }
  if (mask <= 3 && contains(argument, "wei")) return "per_oc";
  switch (mask) {
    case 1: return "per_dim_0";
    case 2: return problem.kind == "reorder" ? "per_dim_1" : "per_oc";
    case 3: return "per_dim_01";
    case 4: return "per_dim_2";
    case 8: return "per_dim_3";
    default: return "per_tensor";
  }
}

std::string_view mask_or_policy(const Problem& problem, std::string_view argument,
                                std::string_view mask) {
  return problem.since(3, 12) ? mask : policy_of(problem, argument, mask);
}

std::string_view logged_value_or(std::string_view logged, std::string_view invented) {
  const auto value = to_double(logged);
  return value && std::isfinite(*value) ? logged : invented;
}

/// `ARGUMENT:POLICY[:VALUE][:TYPE[:GROUPS]]`
std::string quantization(const Problem& problem, const onednn::Quantization& logged,
                         std::string_view some_value, std::string_view usual_type) {
  std::string_view policy = mask_or_policy(problem, logged.argument, logged.mask);
  if (logged.is_host_scalar) policy = "host_scalar";
  if (logged.mode == "dynamic_mx") policy = "mx";
  if (logged.mode == "dynamic_fp") policy = "dynamic_fp";
  std::vector<std::string_view> parts{logged.argument, policy};
  if (logged.mask == "0" || !problem.since(3, 0)) {
    parts.push_back(logged_value_or(logged.value, some_value));
  }
  const std::string_view dtype = logged.dtype.empty() ? usual_type : logged.dtype;
  if (dtype != usual_type || !logged.groups.empty()) parts.push_back(dtype);
  if (!logged.groups.empty()) parts.push_back(logged.groups);
  return with_colons(parts);
}

std::string post_op(const Problem& problem, std::string_view logged) {
  if (logged.starts_with("eltwise_")) {
    return onednn::canonical_post_op(current_eltwise(problem, logged));
  }
  auto tokens = split(logged, ':');
  if (tokens[0] == "sum") return onednn::canonical_post_op(logged);
  if (tokens[0].starts_with("dw_"))
    tokens = {"dw", tokens[0].substr(3), tokens.size() > 1 ? tokens[1] : ""};
  tokens.resize(std::max<std::size_t>(tokens.size(), 5));
  const std::string_view kind = tokens[0];
  if (kind == "dw") {
    return (problem.since(2, 7) ? "dw:" : "dw_") +
           with_colons({tokens[1], tokens[2].empty() ? "f32" : tokens[2]});
  }
  if (kind == "prelu") {
    if (tokens[1].empty() || tokens[1] == "0") return "prelu";
    return with_colons({kind, mask_or_policy(problem, "src", tokens[1])});
  }
  if (!kind.starts_with("binary_"))
    throw Refusal(fmt::format("unknown post-op {}", in_quotes(kind, 40)));
  std::string_view mask = tokens[2].empty() ? "0" : tokens[2];
  if (!problem.since(3, 3)) mask = policy_of(problem, "src", mask);
  std::vector<std::string_view> tensor{tokens[1], mask};
  const bool has_strides = kind != "binary_select" && !tokens[4].empty();
  if (has_strides || (!tokens[3].empty() && tokens[3] != "any")) tensor.push_back(tokens[3]);
  if (has_strides) tensor.push_back(tokens[4]);
  return kind == "binary_select" ? with_colons({kind, join(tensor, "."), "0"})
                                 : with_colons({kind, with_colons(tensor)});
}

/// Each member of an attribute, converted and joined by `+`.
std::string members(const Problem& problem, std::string_view name, auto convert) {
  const onednn::Attribute* const attribute = onednn::find_attribute(problem.attributes, name);
  std::string text;
  if (attribute == nullptr) return text;
  for (const std::string_view member : attribute->members) {
    if (!member.empty()) append_item(text, "+", convert(member));
  }
  return text;
}

std::string as_logged(const Problem& problem, std::string_view name) {
  return members(problem, name, [](std::string_view member) { return member; });
}

std::string quantizations(const Problem& problem, std::string_view name,
                          std::string_view some_value, std::string_view usual_type) {
  return members(problem, name, [&](std::string_view member) {
    return quantization(problem, onednn::parse_quantization(member), some_value, usual_type);
  });
}

/// 2.x scales the output; 3.x has the same effect from scaling the weights, or else the input.
void add_scales(Problem& problem) {
  std::string scales = quantizations(problem, "scales", some_scale, "f32");
  if (const std::string logged = as_logged(problem, "oscale"); !logged.empty()) {
    onednn::Quantization output = onednn::parse_quantization_values(logged);
    output.argument = problem.find("wei") != nullptr ? "wei" : "src";
    const std::string scale = quantization(problem, output, some_scale, "f32");
    if (problem.since(3, 0)) {
      append_item(scales, "+", scale);
    } else {
      problem.option("attr-oscale", cut(scale, ':').after);
    }
  }
  problem.option("attr-scales", scales);
}

/// The log has `[TAG[:SEED_TYPE:HAS_OFFSET:HAS_HOST_SCALARS]]`.
void add_dropout(Problem& problem) {
  const onednn::Attribute* const dropout = onednn::find_attribute(problem.attributes, "dropout");
  if (dropout == nullptr) return;
  auto logged = split(dropout->members.front(), ':');
  logged.resize(4);
  std::vector<std::string_view> parts{"0.5", "12345"};  // probability and seed
  if (!logged[0].empty()) parts.push_back(logged[0]);
  if (!logged[0].empty() && problem.since(3, 11)) {
    parts.emplace_back(logged[2] == "1" ? "987654321" : "0");
    if (logged[3] == "1") parts.emplace_back("1");
  }
  problem.option("attr-dropout", with_colons(parts));
}

}  // namespace

std::string current_eltwise(const Problem& problem, std::string_view eltwise) {
  const auto [name, values] = cut(eltwise, ':');
  if (name == "eltwise_gelu") return "eltwise_gelu_tanh";
  if (!problem.is_upgrade()) return std::string(eltwise);
  const auto [alpha, rest] = cut(values, ':');
  const std::string_view beta = cut(rest, ':').before;  // a scale may follow, which 3.x lacks
  if (name == "eltwise_bounded_relu")
    return with_colons({"eltwise_clip:0", alpha.empty() ? "0" : alpha});
  if (name == "eltwise_soft_relu") return "eltwise_soft_relu:1:0";
  if (name == "eltwise_logsigmoid") return "eltwise_soft_relu:-1:0";
  if (name == "eltwise_hardswish") return "eltwise_hardswish:0.166667:0.5";
  return with_colons({name == "eltwise_soft_relu_v2" ? "eltwise_soft_relu" : name,
                      alpha.empty() ? "0" : alpha, beta.empty() ? "0" : beta});
}

void add_attributes(Problem& problem) {
  problem.option("attr-post-ops", members(problem, "post-ops", [&](std::string_view member) {
                   return post_op(problem, member);
                 }));
  add_scales(problem);
  problem.option("attr-zero-points", quantizations(problem, "zero-points", some_zero_point, "s32"));
  problem.option("attr-precomputed-reductions",
                 quantizations(problem, "precomputed-reductions", some_zero_point, "s32"));
  const std::string scratchpad = as_logged(problem, "scratchpad");
  problem.option("attr-scratchpad", scratchpad == "1" ? "user" : scratchpad);
  if (problem.since(2, 7)) problem.option("attr-fpmath", as_logged(problem, "fpmath"));
  if (!problem.since(3, 4)) return;
  problem.option("attr-acc-mode", as_logged(problem, "acc-mode"));
  problem.option("attr-rounding-mode", as_logged(problem, "rounding-mode"));
  add_dropout(problem);
  problem.option("attr-deterministic", as_logged(problem, "deterministic"));
}

}  // namespace perfhost::benchdnn
