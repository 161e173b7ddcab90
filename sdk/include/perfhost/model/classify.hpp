// The category of a record, from its `op` or else from its kernel's name. The host gives this to
// each record whose parser leaves `category` null. The words below are model-labelled.
#pragma once

#include <algorithm>
#include <optional>
#include <perfhost/model/operations.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace perfhost {
namespace detail {

struct CategoryWords {
  model::Category category;
  std::string_view words;  ///< between spaces
};

/// Spellings of operators that keep their own word as their `op`.
inline constexpr CategoryWords operator_words[]{
    {model::Category::matmul,
     "gemv symm hemm trmm trsm syrk herk syr2k her2k ger geru gerc contraction einsum groupedmm "
     "scaledgroupedmm outer"},
    {model::Category::elementwise,
     "fill zero where maskedfill addcmul addcdiv lerp dropout nativedropout bernoulli "
     "uniform normal random arange range sign logicaland logicalor logicalnot bitwiseand bitwiseor "
     "bitwisenot and or not isnan isinf floordivide floordiv remainder mod expm1 log1p tril triu "
     "onehot axpy scal geam fakequantize"},
    {model::Category::reduction,
     "argmax argmin all any cumsum var varmean std norm linalgvectornorm topk topkv2 sort argsort "
     "nllloss nllloss2d nlllossnd crossentropyloss mseloss nrm2 asum dotc"},
    {model::Category::embedding,
     "embedding embeddingbag embeddingdense embeddinglookup gather gathernd gatherelements index "
     "indexselect"},
    {model::Category::data_movement,
     "copy swap stack pack unpack split splitv stridedslice pad padv2 constantpadnd mirrorpad tile "
     "repeat repeatinterleave roll flip scatter scatteradd scatternd indexput indexputimpl "
     "indexadd "
     "indexcopy spacetodepth depthtospace pixelshuffle im2col col2im zeropad"},
    {model::Category::overhead,
     "view viewas unsafeview asstrided t expand expandas expanddims squeeze unsqueeze flatten "
     "unflatten select narrow chunk unbind splitwithsizes alias detach reshapealias liftfresh "
     "empty emptylike emptystrided newempty newemptystrided zeros zeroslike newzeros ones oneslike "
     "newones full fulllike scalartensor set recordstream to typeas resolveconj resolveneg "
     "resulttype item localscalardense isnonzero ispinned shape size identity constant "
     "constantofshape autograd annotation module modelrun"},
};

/// Parts of the names of kernels and of custom operators, in lower case. The first match counts, so
/// the specific come first: Inductor's names list what was fused, such as `addmm` or `layer_norm`.
inline constexpr CategoryWords name_parts[]{
    {model::Category::elementwise, "triton_poi_ cpp_fused_"},
    {model::Category::reduction, "triton_red_ triton_per_"},
    {model::Category::communication,
     "nccl rccl gloo c10d record_param_comms all_reduce allreduce all_gather allgather "
     "reduce_scatter reducescatter all_to_all alltoall cross_device_reduce quickreduce dpsk::ep:: "
     "deep_ep multimem_all"},
    {model::Category::transfer,
     "memcpy_htod memcpy_dtoh memcpy_ptop memcpy_h2d memcpy_d2h memcpy_m2d memcpy_d2m "
     "memcpy_host-to memcpy_device-to-host memcpy_peer memcpy_unified_h memcpy_unified_d "
     "memcpy_htoa memcpy_atoh "
     "memcpy_array-to-host unified_memory_memcpy memory_copy_host memory_copy_device_to_host "
     "copyhosttodevice copydevicetohost "
     "memcpyhosttodevice memcpydevicetohost dma_request"},
    {model::Category::data_movement, "reshape_and_cache store_kvcache store_cache"},
    {model::Category::attention,
     "flash_ flashattn flash:: fmha attn attention sdpa sage_fwd _mla_ flashinfer::batch"},
    {model::Category::moe, "moe _matmul_ogs _routing_ _finalize_matmul mxe2m1 _expert"},
    {model::Category::convolution,
     "igemm_fwd igemm_bwd igemm_wrw fprop dgrad wgrad convol conv1d conv2d conv3d _conv_ winograd"},
    {model::Category::matmul,
     "cijk_ nvjet cublas gemm gemv matmul _mm_ scaled_mm marlin wvsplitk triton_tem_ "
     "cutlass::device_kernel"},
    {model::Category::optimizer, "multi_tensor_apply foreach_ adam fused_sgd"},
    {model::Category::normalization,
     "rmsnorm rms_norm layernorm layer_norm batchnorm batch_norm groupnorm group_norm bn_fw bn_bw "
     "softmax"},
    {model::Category::embedding, "embedding index_select indexselect gather_kernel"},
    {model::Category::data_movement,
     "memcpy memory_copy copybuffer copydevicetodevice catarraybatchedcopy transpose copy_kernel "
     "nchwtonhwc nhwctonchw scatter"},
    {model::Category::reduction, "reduce_kernel pool topk argmax scan sort nll_loss"},
    {model::Category::elementwise,
     "elementwise rotary rope act_and_mul silu gelu relu quant cast_to_fp8 dropout memset "
     "fillbuffer"},
};

using CategoryIndex = std::vector<std::pair<std::string_view, model::Category>>;

inline CategoryIndex index_of(const auto& table) {
  CategoryIndex index;
  for (const auto& [category, all] : table) {
    for (const std::string_view word : words(all)) index.emplace_back(word, category);
  }
  return index;
}

}  // namespace detail

namespace model {

/// By the parts of a name such as `ampere_sgemm_128x64_tn` or `Memcpy HtoD`.
inline std::optional<Category> category_of_kernel(std::string_view name) {
  static const detail::CategoryIndex parts = detail::index_of(detail::name_parts);
  std::string lower = to_lower(name);
  std::replace(lower.begin(), lower.end(), ' ', '_');
  for (const auto& [part, category] : parts) {
    if (contains(lower, part)) return category;
  }
  return std::nullopt;
}

/// Whether a device's event of this name is the runtime's own copy, within a memory or over a link,
/// and not a kernel that a library launched.
inline bool is_copy(std::string_view name) {
  const std::string lower = to_lower(name);
  for (const std::string_view start :
       {"memcpy ", "memcpyhostto", "memcpydeviceto", "[cuda memcpy", "[cuda unified",
        "__amd_rocclr_copybuffer", "memory_copy_", "copyhostto", "copydeviceto", "dma_request"}) {
    if (lower.starts_with(start)) return true;
  }
  return false;
}

/// Whether a transfer of this name is between the host and a device, and not between two devices.
inline bool is_host_transfer(std::string_view name) {
  const std::string lower = to_lower(name);
  for (const std::string_view part : {"htod", "dtoh", "h2d", "d2h", "host"}) {
    if (contains(lower, part)) return true;
  }
  return false;
}

/// Whether a kernel of this name rounds f32 operands to TF32. In NVIDIA's libraries s1688 is that
/// instruction's tile; Tensile writes `_S_MX_`.
inline bool runs_in_tf32(std::string_view name) {
  return contains(name, "tf32") || contains(name, "_s1688") || contains(name, "_S_MX_");
}

/// For a value of `op`: one of the table's, a spelling of one, or an operator's own word.
inline std::optional<Category> category_of_op(std::string_view word) {
  static const detail::CategoryIndex known = detail::index_of(detail::operator_words);
  if (word.empty() || word == op::unattributed) return std::nullopt;
  if (const Operation* operation = find_operation(word)) return operation->category;
  consume(word, "aten::");
  std::string spelling = spelling_of(word);
  if (spelling.ends_with("backward")) spelling.resize(spelling.rfind("backward"));
  if (const Operation* operation = operation_spelled(spelling)) return operation->category;
  for (const auto& [own, category] : known) {
    if (own == spelling) return category;
  }
  return category_of_kernel(word);
}

/// From a record's columns of these names, of which any may be empty. Beside an `op`, `name` is
/// that of a layer and says nothing.
inline Category category_of(std::string_view op, std::string_view impl, std::string_view name) {
  const auto by_op = category_of_op(op);
  // What dispatches may still launch a kernel, which is then the work.
  if (by_op && *by_op != Category::overhead) return *by_op;
  if (const auto by_impl = category_of_kernel(impl)) return *by_impl;
  const bool names_kernel = op.empty() || op == op::unattributed;
  return (names_kernel ? category_of_op(name) : by_op).value_or(Category::other);
}

}  // namespace model
}  // namespace perfhost
