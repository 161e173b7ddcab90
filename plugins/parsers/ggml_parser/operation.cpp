#include "operation.hpp"

#include <algorithm>
#include <perfhost/model/accuracy.hpp>
#include <perfhost/model/data_types.hpp>
#include <perfhost/model/operations.hpp>
#include <perfhost/number.hpp>

#include "common/model/operators.hpp"
#include "common/model/tensors.hpp"
#include "common/model/work.hpp"

namespace perfhost::ggml {
namespace {

namespace op = model::op;

/// Neither log says what the multiply runs in.
void set_types(const Product& product, Operations& records, Operation& operation) {
  if (product.weight_type.empty()) return;
  operation.src_dtype = product.input_type;
  operation.wei_dtype = product.weight_type;
  operation.dst_dtype = "f32";
  const bool on_cpu = operation.engine == "cpu";
  if (model::find_data_type(product.weight_type) != nullptr) {
    operation.dtype = model::dtype_class(product.weight_type);
    return;
  }
  operation.dtype = on_cpu ? "int8" : "f16";
  records.note(on_cpu ? "quantised weights are taken to be multiplied in int8 on a CPU"
                      : "quantised weights are taken to be multiplied in f16 on a GPU");
}

}  // namespace

Operation operation_named(std::string_view native_op, std::string_view engine) {
  static constexpr std::pair<std::string_view, std::string_view> own_words[]{
      {"MUL_MAT", op::matmul},
      {"MUL_MAT_VEC", op::matmul},
      {"MUL_MAT_ID", op::matmul},
      {"MUL_MAT_ID_VEC", op::matmul},
      {"OUT_PROD", op::matmul},
      {"FLASH_ATTN_EXT", op::sdpa},
      {"NORM", op::layer_normalization},
      {"GLU", op::eltwise},
      {"SCALE", op::eltwise},
      {"UNARY", op::eltwise},
      {"CONT", op::reorder},
      {"CPY", op::reorder},
      {"DUP", op::reorder},
      {"GET_ROWS", "gather"},
      {"SET_ROWS", "scatter"},
      {"SUM_ROWS", op::reduction},
      {"CONV_2D_DW", op::convolution},
      {"POOL_2D", op::pooling}};
  Operation operation;
  operation.library = "ggml";
  operation.engine = engine;
  operation.native_op = native_op;
  const auto* const own =
      std::ranges::find(own_words, native_op, [](const auto& word) { return word.first; });
  operation.op = own != std::end(own_words) ? std::string(own->second)
                                            : model::op_of(model::Framework::ggml, native_op);
  if (native_op.starts_with("MUL_MAT_ID")) operation.category = name_of(model::Category::moe);
  return operation;
}

void set_product(const Product& product, Operations& records, Operation& operation) {
  set_types(product, records, operation);
  const std::int64_t weights = std::max<std::int64_t>(product.weights, 1);
  if (const auto rows = model::element_count({product.n, product.batch / weights}))
    operation.shape = model::format_gemm(weights, *rows, product.m, product.k);
}

void set_expert_product(const Product& tokens, std::int64_t used, std::int64_t experts,
                        Operations& records, Operation& operation) {
  set_types(tokens, records, operation);
  const auto rows = model::element_count({tokens.n, used});
  if (!rows) return;
  const model::Gemm gemm{1, *rows, tokens.m, tokens.k};
  try {
    operation.bytes = model::bytes_of(gemm.tensors({tokens.input_type, tokens.weight_type, "f32"},
                                                   {1, std::min(*rows, experts), 1}));
  } catch (const model::Uncountable&) {
    return;
  }
  operation.shape = model::format_gemm(1, gemm.m, gemm.n, gemm.k);
  // One token reads just its own experts; several may share some.
  if (tokens.n > 1) operation.work_accuracy = name_of(model::Accuracy::upper_bound);
}

void set_attention(const model::Dims& query, const model::Dims& key, const model::Dims& value,
                   std::string_view cache_type, Operation& operation) {
  operation.shape = model::format_attention(query, key, value);
  operation.dtype = "f16";
  operation.src_dtype = operation.dst_dtype = "f32";
  operation.wei_dtype = cache_type.empty() ? "f16" : cache_type;
  if (cache_type.empty()) operation.work_accuracy = name_of(model::Accuracy::estimate);
}

model::Dims sizes_in(std::string_view list) {
  model::Dims sizes;
  for (const std::string_view size : split(list, ',')) {
    if (to_int(trim(size)).value_or(-1) < 0) throw Malformed("unreadable size");
    sizes.push_back(*to_int(trim(size)));
  }
  std::ranges::reverse(sizes);
  return sizes;
}

}  // namespace perfhost::ggml
