// Matrix products: plain, scaled, grouped and with packed weights; and layers of experts.
#include <fmt/core.h>

#include <algorithm>
#include <perfhost/model/data_types.hpp>
#include <perfhost/model/operations.hpp>

#include "common/model/tensors.hpp"
#include "models.hpp"
#include "traffic.hpp"
#include "types.hpp"

namespace perfhost::pytorch {
namespace {

using model::Dims;

/// Where a product has its arguments.
struct ProductPlaces {
  std::size_t a = 0;
  std::size_t b = 1;
  bool is_linear = false;                       ///< B is [N, K], as a layer's weights are
  std::optional<std::size_t> result = {};       ///< a tensor that it writes
  std::optional<std::size_t> result_type = {};  ///< a `dtype` argument
  std::string_view default_type = {};           ///< of the result, if it is not that of A
  bool holds_f4 = false;                        ///< each byte of A and B is two values
};

struct Factors {
  Work work;
  Dims a, b;  ///< [..., M, K] and [..., K, N], or vectors
};

Factors factors_of(const Arguments& arguments, const ProductPlaces& at) {
  Factors factors{typed(arguments, at.a, at.b), arguments.tensor(at.a), arguments.tensor(at.b)};
  auto& [work, a, b] = factors;
  if (at.is_linear) std::ranges::reverse(b);
  if ((at.holds_f4 || arguments.is_packed_f4(at.a)) && !a.empty() && b.size() >= 2) {
    for (std::int64_t* k : {&a.back(), &b[b.size() - 2]})
      *k = model::element_count({*k, 2}).value_or(0);
    work.src_dtype = work.wei_dtype = "f4_e2m1";
    work.dst_dtype = "bf16";
  }
  for (const std::string_view type :
       {at.default_type,
        at.result_type ? memory_type_numbered(arguments.number(*at.result_type)) : "",
        at.result ? arguments.type(*at.result) : ""}) {
    if (!type.empty()) work.dst_dtype = type;
  }
  return factors;
}

/// The sizes of the result, in some order, for a shape that matmul_shape() gave.
Dims result_of(const std::string& shape) {
  auto tensors = model::parse_tensors(shape);
  if (!tensors) return {};
  Dims& a = tensors->front();
  Dims& b = tensors->back();
  a.back() = b[b.size() - 2] = 1;
  return model::broadcast(a, b).value_or(Dims());
}

Work product_work(const Arguments& arguments, const ProductPlaces& at) {
  auto [work, a, b] = factors_of(arguments, at);
  work.shape = model::matmul_shape(a, b);
  const Dims result = result_of(work.shape);
  return with_strides(std::move(work), arguments, {at.a, at.b}, result);
}

WorkReader product(ProductPlaces at) {
  return [at](const Arguments& arguments) { return product_work(arguments, at); };
}

/// The operators that also take sparse tensors. Elsewhere a tensor without strides is oneDNN's.
WorkReader dense_or_sparse(ProductPlaces at) {
  return [at](const Arguments& arguments) {
    Work work = product_work(arguments, at);
    if (arguments.is_sparse(at.a) || arguments.is_sparse(at.b)) work.aux = "sparse";
    return work;
  };
}

/// The products of a batch are added up, as if it were part of K.
Work summed_products(const Arguments& arguments) {
  auto [work, a, b] = factors_of(arguments, {1, 2});
  if (a.size() != 3 || b.size() != 3 || a[0] != b[0] || a[2] != b[1]) return work;
  if (const auto k = model::element_count({a[0], a[2]}))
    work.shape = model::format_gemm(1, a[1], b[2], *k);
  return with_strides(std::move(work), arguments, {1, 2}, {a[1], b[2]});
}

/// A factor with three axes has a matrix for each group; `offsets` splits one with two among them.
WorkReader grouped_product(ProductPlaces at, std::size_t offsets) {
  return [=](const Arguments& arguments) {
    auto [work, a, b] = factors_of(arguments, at);
    if (a.size() == 3 && b.size() == 3) return product_work(arguments, at);
    const Dims groups = a.size() == 3 ? a : b.size() == 3 ? b : arguments.tensor(offsets);
    if (std::min(a.size(), b.size()) != 2 || std::max(a.size(), b.size()) > 3 || groups.empty() ||
        a.back() != b[b.size() - 2])
      return work;
    work.shape = model::format_tensors({a, b});
    work.aux = fmt::format("groups:{}", groups.front());
    return work;
  };
}

/// Each backend tiles the weights in its own way, but their bytes tell N.
Work int4_product(const Arguments& arguments) {
  Work work = typed(arguments, 0);
  work.wei_dtype = "u4";
  const Dims a = arguments.tensor(0);
  Dims packed = arguments.tensor(1);
  if (a.empty() || a.back() == 0 || packed.empty()) return work;
  packed.push_back(model::bits_of(arguments.type(1)).value_or(0) / 4);
  const std::int64_t weights = model::element_count(packed).value_or(0);
  if (weights > 0 && weights % a.back() == 0)
    work.shape = model::matmul_shape(a, {a.back(), weights / a.back()});
  return work;
}

WorkReader packed_linear(std::string_view weights) {
  return [weights](const Arguments& arguments) {
    Work work = typed(arguments, 0);
    work.wei_dtype = weights;
    if (weights == "s8") work.dtype = "int8";
    work.open = NeedsResult{arguments.tensor(0)};
    return work;
  };
}

/// The overload that adds a further tensor to the result lists that before the weights.
Work pointwise_linear(const Arguments& arguments) {
  const bool adds = arguments.tensor(2).size() == 2;
  return product_work(arguments, {0, adds ? 2U : 1U, true});
}

/// Inductor lists a template's tensors as its kernel takes them, so a bias may come first.
Work triton_product(const Arguments& arguments) {
  const std::size_t a =
      contains(arguments.operator_name(), "addmm") || contains(arguments.operator_name(), "baddbmm")
          ? 1
          : 0;
  if (arguments.tensor(a).size() < 2 || arguments.tensor(a + 1).size() < 2) return {};
  return product_work(arguments, {a, a + 1});
}

/// The tokens; the gate and up matrices [experts, 2 * inner, hidden]; the down matrices; and the
/// weight [tokens, top k] of each chosen expert.
Work listed_experts(const Arguments& arguments) {
  Work work = typed(arguments, 0, 1);
  const Dims tokens = arguments.tensor(0);
  const Dims up = arguments.tensor(1);
  const Dims choices = arguments.tensor(3);
  if (tokens.size() != 2 || up.size() != 3 || choices.size() != 2 || choices[0] != tokens[0])
    return work;
  if (up[2] != tokens[1]) {
    const std::int64_t values_in_element = model::bits_of(work.wei_dtype).value_or(0) / 4;
    if (model::element_count({up[2], values_in_element}) != tokens[1]) return work;
    work.wei_dtype = arguments.is_packed_f4(1) ? "f4_e2m1" : "u4";
  }
  // The tokens may be quantised within, so the faster of the two rates is the limit.
  if (model::dtype_class(work.wei_dtype) == "f8") work.dtype = "f8";
  work.shape = model::format_experts({tokens[0], tokens[1], up[1] / 2, up[0], choices[1]});
  return work;
}

/// The tokens, and the router's score [tokens, experts] for each.
Work routed_experts(const Arguments& arguments) {
  Work work = typed(arguments, 0);
  const Dims tokens = arguments.tensor(0);
  const Dims scores = arguments.tensor(1);
  if (tokens.size() == 2 && scores.size() == 2 && scores[0] == tokens[0])
    work.open = NeedsExperts{{.tokens = tokens[0], .hidden = tokens[1], .count = scores[1]}};
  return work;
}

}  // namespace

WorkModels product_models() {
  WorkModels models{
      {"aten::matmul", product({}), wrapper},
      {"aten::linear aiter::gemm_a16w16 vllm::rocm_unquantized_gemm*", product({.is_linear = true}),
       wrapper},
      {"aten::mm aten::bmm", dense_or_sparse({.result_type = 2})},
      {"aten::mv aten::dot", dense_or_sparse({})},
      {"aten::addmm aten::_addmm_activation aten::baddbmm aten::addmv", dense_or_sparse({1, 2})},
      {"aten::addbmm", summed_products},
      {"aten::_int_mm", product({.default_type = "s32"})},
      {"aten::_scaled_mm", product({.result_type = 6})},
      {"aten::_scaled_mm_v2", product({.result_type = 9})},
      {"aten::_grouped_mm", grouped_product({.result_type = 4}, 2)},
      {"aten::_scaled_grouped_mm", grouped_product({.default_type = "bf16"}, 4)},
      {"aten::_scaled_grouped_mm_v2", grouped_product({.default_type = "bf16"}, 8)},
      {"aten::_weight_int4pack_mm*", int4_product},
      {"aten::_weight_int8pack_mm aten::mkldnn_linear", product({.is_linear = true})},
      {"quantized::linear quantized::linear_relu quantized::linear_dynamic "
       "quantized::linear_relu_dynamic",
       packed_linear("s8")},
      {"quantized::linear_dynamic_fp16 quantized::linear_relu_dynamic_fp16", packed_linear("f16")},
      {"mkl::_mkl_linear", product({0, 2, true})},
      {"mkldnn::_linear_pointwise", pointwise_linear},
      {"onednn::qlinear_pointwise", product({.b = 3, .result_type = 9})},
      {"triton_tem_*_mm_* triton_tem_*_bmm_* triton_tem_*_addmm_* triton_tem_*_baddbmm_*",
       triton_product},
      {"_C::cutlass_scaled_mm _C::cutlass_scaled_mm_azp", product({.a = 1, .b = 2, .result = 0})},
      {"_C::cutlass_scaled_fp4_mm sgl_kernel::cutlass_scaled_fp4_mm",
       product({.a = 1, .b = 2, .is_linear = true, .result = 0, .holds_f4 = true})},
      {"sgl_kernel::fp8_scaled_mm sgl_kernel::int8_scaled_mm sgl_kernel::fp8_blockwise_scaled_mm",
       product({.result_type = 4, .default_type = "bf16"})},
      {"aiter::gemm_a8w8*", product({.is_linear = true, .default_type = "bf16"})},
      {"_rocm_C::wvSplitK _rocm_C::LLMM1", product({1, 0, true})},
  };
  for (WorkModel& each : models) {
    each.reads_values = true;
    each.op = model::op::matmul;
  }
  models.push_back(
      {"vllm::inplace_fused_experts vllm::outplace_fused_experts vllm::rocm_aiter_fused_moe "
       "sglang::inplace_fused_experts sglang::outplace_fused_experts aiter::fused_moe",
       listed_experts, leaf, false, model::op::moe});
  models.push_back({"vllm::moe_forward vllm::moe_forward_shared", routed_experts, wrapper, false,
                    model::op::moe});
  return models;
}

Work completed(Work work, const Allocation& result) {
  const auto* need = work.needs<NeedsResult>();
  if (need == nullptr || need->input.empty() || need->input.size() != result.dims.size() ||
      !std::equal(need->input.begin(), need->input.end() - 1, result.dims.begin()))
    return work;
  work.shape = model::matmul_shape(need->input, {need->input.back(), result.dims.back()});
  work.open = {};
  return work;
}

Work completed(Work work, const ExpertSizes& sizes) {
  const auto* need = work.needs<NeedsExperts>();
  if (need == nullptr) return work;
  model::Experts experts = need->experts;
  experts.inner = sizes.inner;
  experts.top_k = sizes.top_k;
  work.shape = model::format_experts(experts);
  work.wei_dtype = sizes.weights;
  work.dtype = sizes.dtype;
  work.open = {};
  return work;
}

}  // namespace perfhost::pytorch
