// The operators whose time is that of reading and writing their tensors.
#include <algorithm>
#include <perfhost/model/operations.hpp>

#include "common/model/tensors.hpp"
#include "models.hpp"
#include "traffic.hpp"
#include "types.hpp"

namespace perfhost::pytorch {
namespace {

using model::Accuracy;
using model::Dims;

/// With the sizes and the type of one tensor.
Work shaped_like(const Arguments& arguments, std::size_t position) {
  Work work = typed(arguments, position);
  if (const Dims x = arguments.tensor(position); !x.empty()) work.shape = model::format_dims(x);
  return work;
}

/// `uses` has a letter for each argument: `r` if it is read, `w` if written, `b` if both, or if it
/// is read and a new tensor like it is written; any other if it is small or no tensor.
WorkReader touches(std::string_view uses, Accuracy accuracy = Accuracy::exact) {
  return [=](const Arguments& arguments) {
    Traffic traffic(arguments);
    for (std::size_t position = 0; position < uses.size(); ++position) {
      if (contains("rb", uses.substr(position, 1))) traffic.read(position);
      if (contains("wb", uses.substr(position, 1))) traffic.write(position);
    }
    Work work =
        shaped_like(arguments, uses.find_first_of("rb") < uses.size() ? uses.find_first_of("rb")
                                                                      : uses.find('w'));
    if (const std::size_t result = uses.find('w'); result < uses.size())
      work.dst_dtype = arguments.type(result);
    work.accuracy = accuracy;
    return traffic.onto(std::move(work));
  };
}

/// Scales and statistics aside, it maps one tensor to another. A gradient reads two.
Work map_tensor(const Arguments& arguments) {
  Work work = shaped_like(arguments, 0);
  Traffic traffic(arguments);
  traffic.read(0).write(0);
  if (contains(arguments.operator_name(), "backward")) traffic.read(1);
  return traffic.onto(std::move(work));
}

/// x, axis, half_to_float
Work softmax(const Arguments& arguments) {
  Work work = shaped_like(arguments, 0);
  if (arguments.number(2) == 1) work.dst_dtype = "f32";
  return Traffic(arguments).read(0).add(arguments.tensor(0), work.dst_dtype).onto(work);
}

Work copy_tensor(const Arguments& arguments) {
  Work work = shaped_like(arguments, 0);
  work.src_dtype = arguments.type(1);
  return Traffic(arguments).write(0).read(1).onto(std::move(work));
}

/// A tensor without axes, which is how a Python number is recorded, only turns integers to floats.
std::string_view result_type(const Arguments& arguments, std::size_t arity) {
  if (arguments.is_in_place()) return arguments.type(0);
  std::string_view type = "boolean";
  bool is_real = arguments.operator_name() == "aten::div";
  for (std::size_t position = 0; position < arity; ++position) {
    is_real |= is_floating(arguments.type(position));
    if (!arguments.tensor(position).empty()) type = promoted(type, arguments.type(position));
  }
  return is_real && !type.empty() && !is_floating(type) ? "f32" : type;
}

/// Its first `arity` arguments broadcast to the result.
WorkReader pointwise(std::size_t arity, std::string_view fixed_type = {}) {
  return [=](const Arguments& arguments) {
    Work work = typed(arguments, 0, arity > 1 ? std::optional<std::size_t>(1) : std::nullopt);
    Traffic traffic(arguments);
    std::vector<Dims> inputs;
    std::optional<Dims> result = Dims();
    for (std::size_t position = 0; position < arity && result; ++position) {
      result = model::broadcast(*result, inputs.emplace_back(arguments.tensor(position)));
      traffic.read(position);
    }
    if (!result || result->empty()) return work;
    work.shape = model::format_tensors(inputs);
    work.dst_dtype =
        fixed_type.empty() || arguments.is_in_place() ? result_type(arguments, arity) : fixed_type;
    return traffic.add(*result, work.dst_dtype).onto(work);
  };
}

/// The axes are a number or a list at `axes_at`; an overload that stops there reduces all of them.
WorkReader reduction(std::size_t axes_at, std::string_view fixed_type = {}) {
  return [=](const Arguments& arguments) {
    Work work = typed(arguments, 0);
    const Dims x = arguments.tensor(0);
    if (x.empty()) return work;
    const bool has_axes = arguments.size() > axes_at + 1;
    const Dims axes = has_axes ? arguments.numbers(axes_at) : Dims();
    Dims result = axes.empty() ? Dims(x.size(), 1) : x;
    for (const std::int64_t axis : axes) {
      if (axis < -std::ssize(x) || axis >= std::ssize(x)) return work;
      result[axis < 0 ? axis + std::ssize(x) : axis] = 1;
    }
    if (has_axes && !arguments.has_values()) work.accuracy = Accuracy::lower_bound;
    if (!fixed_type.empty()) work.dst_dtype = fixed_type;
    work.shape = model::format_tensors({x, result});
    return Traffic(arguments).read(0).add(result, work.dst_dtype).onto(work);
  };
}

/// `max` and `min` of two tensors are `maximum` and `minimum`, which have that work.
Work extreme(const Arguments& arguments) {
  return arguments.size() == 2 ? typed(arguments, 0) : reduction(1)(arguments);
}

Work concatenation(const Arguments& arguments) {
  return Traffic(arguments).read(0).write(0).onto(
      {.shape = model::format_tensors(arguments.list(0))});
}

/// The rows that are taken are read and written; the rest of the table is not touched.
Work take_rows(const Arguments& arguments, std::size_t indices_at,
               std::optional<std::int64_t> axis) {
  Work work = typed(arguments, 0);
  Dims taken = arguments.tensor(0);
  const auto count = model::element_count(arguments.tensor(indices_at));
  if (!axis || *axis < -std::ssize(taken) || *axis >= std::ssize(taken) || !count) return work;
  taken[*axis < 0 ? *axis + std::ssize(taken) : *axis] = *count;
  work.shape = model::format_dims(taken);
  return Traffic(arguments)
      .read(indices_at)
      .add(taken, work.src_dtype)
      .add(taken, work.src_dtype)
      .onto(work);
}

/// table, indices, offsets: the rows of each bag are added up.
Work embedding_bag(const Arguments& arguments) {
  Work work = typed(arguments, 0);
  const Dims table = arguments.tensor(0);
  const Dims indices = arguments.tensor(1);
  const Dims bags = arguments.tensor(2);
  if (table.size() != 2 || indices.size() != 1 || bags.size() != 1) return work;
  const Dims taken{indices[0], table[1]};
  work.shape = model::format_dims(taken);
  return Traffic(arguments)
      .read(1)
      .add(taken, work.src_dtype)
      .add({bags[0], table[1]}, work.src_dtype)
      .onto(work);
}

/// x, axis, indices: one element is read and one written for each index.
Work gather_elements(const Arguments& arguments) {
  Work work = typed(arguments, 0);
  const Dims taken = arguments.tensor(2);
  if (taken.empty()) return work;
  work.shape = model::format_dims(taken);
  return Traffic(arguments)
      .read(2)
      .add(taken, work.src_dtype)
      .add(taken, work.src_dtype)
      .onto(work);
}

/// The new keys and values, and then the caches, of which only their slots are written.
Work store_in_cache(const Arguments& arguments) {
  Work work = shaped_like(arguments, 0);
  work.dst_dtype = arguments.type(2);
  return Traffic(arguments)
      .read(0)
      .read(1)
      .add(arguments.tensor(0), work.dst_dtype)
      .add(arguments.tensor(1), work.dst_dtype)
      .onto(work);
}

Work dropout(const Arguments& arguments) {
  return Traffic(arguments)
      .read(0)
      .write(0)
      .add(arguments.tensor(0), "boolean")
      .onto(shaped_like(arguments, 0));
}

/// x, kernel, stride, padding; and then dilation, ceil_mode if it takes the maximum, else ceil_mode
Work pooling(const Arguments& arguments) {
  Work work = typed(arguments, 0);
  const Dims x = arguments.tensor(0);
  const bool is_max = contains(arguments.operator_name(), "max");
  if (x.size() != 4) return work;
  const Dims kernel = arguments.numbers(1);
  const model::Window window{arguments.numbers(2).empty() ? kernel : arguments.numbers(2),
                             arguments.numbers(3), is_max ? arguments.numbers(4) : Dims{1}};
  work.shape = model::pooling_shape(x, kernel, window, arguments.number(is_max ? 5 : 4) == 1);
  return work;
}

/// The gradient, the forward input, which the result is like, and last any indices.
Work pooling_backward(const Arguments& arguments) {
  return Traffic(arguments).read(0).write(1).read(7).onto(typed(arguments, 0));
}

/// Inductor lists each buffer once, even if the kernel both reads and writes it, and then the
/// number of points that it visits. A buffer that it indexes may be far larger than what it takes.
Work fused_kernel(const Arguments& arguments) {
  const std::string_view name = arguments.operator_name();
  const std::size_t last = arguments.size() - 1;
  const auto points =
      model::element_count({arguments.number(last).value_or(0),
                            contains(name, "_poi_") ? 1 : arguments.number(last - 1).value_or(0)});
  const bool indexes =
      std::ranges::any_of(words("embedding index gather scatter slice select"),
                          [&](std::string_view part) { return contains(name, part); });
  Traffic traffic(arguments);
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    constexpr std::int64_t max_loads_per_point = 4;
    const std::int64_t elements = model::element_count(arguments.stored(position)).value_or(0);
    if (indexes && points > 0 && elements / max_loads_per_point > *points) {
      traffic.add({*points}, arguments.type(position));
    } else {
      traffic.read(position);
    }
  }
  Work work = shaped_like(arguments, 0);
  work.accuracy = Accuracy::lower_bound;
  return traffic.onto(std::move(work));
}

Work allocation(const Arguments& arguments) { return {.open = Allocation{arguments.numbers(0)}}; }

WorkModels aten_models() {
  return {
      {"aten::copy_", copy_tensor},
      {"aten::fill_ aten::bernoulli_ aten::uniform_ aten::normal_ aten::exponential_",
       touches("w")},
      {"aten::zero_ aten::_foreach_zero_", touches("w"), wrapper},
      {"aten::eq aten::ne aten::gt aten::ge aten::lt aten::le aten::logical_and aten::logical_or "
       "aten::logical_xor",
       pointwise(2, "boolean")},
      {"aten::logical_not", pointwise(1, "boolean")},
      {"aten::bitwise_not aten::sign aten::log1p aten::expm1 aten::tril aten::triu aten::cumsum "
       "aten::flip",
       map_tensor},
      {"aten::bitwise_and aten::bitwise_or aten::bitwise_xor aten::remainder aten::fmod "
       "aten::floor_divide aten::masked_fill_",
       pointwise(2)},
      {"aten::where aten::addcmul aten::addcdiv aten::lerp", pointwise(3)},
      {"aten::native_dropout aten::_fused_dropout", dropout, wrapper},
      {"aten::native_dropout_backward", touches("br"), wrapper},
      {"aten::_softmax aten::_log_softmax", softmax, leaf, with_values},
      {"aten::sum aten::mean aten::prod aten::amax aten::amin aten::var aten::std", reduction(1),
       leaf, with_values},
      {"aten::max aten::min", extreme, leaf, with_values},
      {"aten::argmax aten::argmin", reduction(1, "s64"), leaf, with_values},
      {"aten::any aten::all", reduction(1, "boolean"), leaf, with_values},
      {"aten::linalg_vector_norm", reduction(2), leaf, with_values},
      {"aten::topk", touches("r", Accuracy::lower_bound)},
      {"aten::sort", touches("b", Accuracy::lower_bound)},
      {"aten::max_pool2d_with_indices aten::avg_pool2d", pooling, leaf, with_values},
      {"aten::max_pool2d_with_indices_backward aten::avg_pool2d_backward "
       "aten::_adaptive_avg_pool2d_backward",
       pooling_backward},
      {"aten::cat aten::_cat", concatenation, wrapper},
      {"aten::index_select",
       [](const Arguments& given) { return take_rows(given, 2, given.number(1)); }, wrapper,
       with_values},
      {"aten::embedding", [](const Arguments& given) { return take_rows(given, 1, 0); }, wrapper},
      {"aten::_embedding_bag aten::_embedding_bag_forward_only", embedding_bag},
      {"aten::embedding_dense_backward", touches("br", Accuracy::lower_bound)},
      {"aten::gather aten::scatter_ aten::scatter_add_", gather_elements},
      {"aten::index_copy_ aten::index_add_", touches("--rb", Accuracy::lower_bound), wrapper},
      {"aten::_index_put_impl_", touches("--b", Accuracy::lower_bound), wrapper},
      // Parameters, gradients, and the moments or the momentum.
      {"aten::_fused_adam aten::_fused_adamw", touches("brbbb")},
      {"aten::_fused_sgd", touches("brb")},
      {"aten::_foreach_copy_", touches("wr"), wrapper},
      {"aten::_foreach_norm aten::_foreach_max", touches("r"), wrapper},
      {"aten::_foreach_*", touches("brr"), wrapper},
      {"aten::empty aten::_empty_affine_quantized", allocation, leaf, with_values},
      {"triton_poi_* triton_red_* triton_per_* triton_for_* *cpp_fused_*", fused_kernel, leaf,
       with_values},
  };
}

/// Those of vLLM (`_C`), SGLang and aiter, which mostly take their results as arguments.
WorkModels serving_models() {
  return {
      {"_C::rms_norm _C::rms_norm_static_fp8_quant _C::rms_norm_dynamic_per_token_quant "
       "aiter::rmsnorm "
       "sgl_kernel::rmsnorm sgl_kernel::gemma_rmsnorm",
       touches("wr")},
      {"aiter::rms_norm aiter::rmsnorm2d_fwd vllm::rocm_aiter_rms_norm", touches("b")},
      {"_C::fused_add_rms_norm sgl_kernel::fused_add_rmsnorm sgl_kernel::gemma_fused_add_rmsnorm "
       "vllm::rocm_aiter_rmsnorm2d_fwd_with_add",
       touches("bb"), wrapper},
      {"_C::fused_add_rms_norm_static_fp8_quant", touches("wrb")},
      {"aiter::add_rmsnorm aiter::rmsnorm2d_fwd_with_add", touches("wrrw")},
      {"_C::*_and_mul _C::mul_and_silu _C::silu_and_mul_quant sgl_kernel::*_and_mul "
       "aiter::*_and_mul",
       touches("wr")},
      {"_C::rotary_embedding _C::batched_rotary_embedding sgl_kernel::rotary_embedding",
       touches("-bb")},
      {"sgl_kernel::apply_rope_pos_ids_cos_sin_cache", touches("rrww")},
      {"_C_cache_ops::reshape_and_cache* aiter::reshape_and_cache* sglang::store_cache",
       store_in_cache},
      {"_C::*_scaled_fp8_quant _C::*_scaled_int8_quant _C::scaled_fp4_quant "
       "aiter::static_per_tensor_quant "
       "aiter::dynamic_per_tensor_quant aiter::dynamic_per_token_scaled_quant",
       touches("wr")},
      {"_C::per_token_group_fp8_quant sgl_kernel::sgl_per_*_quant_* _moe_C::moe_sum aiter::moe_sum",
       touches("rw")},
  };
}

}  // namespace

WorkModels tensor_op_models() {
  WorkModels models = aten_models();
  std::ranges::move(serving_models(), std::back_inserter(models));
  return models;
}

const WorkModel* model_of_op(std::string_view op) {
  static const WorkModel one_tensor{"", map_tensor};
  static const WorkModel two_tensors{"", pointwise(2)};
  if (op == model::op::binary) return &two_tensors;
  const bool maps =
      op == model::op::eltwise || op == model::op::softmax || op.ends_with("_normalization");
  return maps ? &one_tensor : nullptr;
}

}  // namespace perfhost::pytorch
