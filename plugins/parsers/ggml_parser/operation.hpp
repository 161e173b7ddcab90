// ggml's operations as records. Its sizes run innermost first.
#pragma once

#include <cstdint>
#include <optional>
#include <perfhost/model/shapes.hpp>
#include <perfhost/records.hpp>
#include <string_view>

namespace perfhost::ggml {

struct Operation : Kernel {
  std::optional<double> flops, bytes;
  std::string_view category, work_accuracy;

  void declare(auto& column) {
    Kernel::declare(column);
    column("category", category);
    column("flops", flops);
    column("bytes", bytes);
    column("work_accuracy", work_accuracy, find_unreserved_term("work_accuracy")->help,
           ColumnRole::kernel);
  }
};

using Operations = Records<Operation>;

/// For a word such as `MUL_MAT`.
Operation operation_named(std::string_view native_op, std::string_view engine);

/// `batch` products of weights of m by k with n tokens each.
struct Product {
  std::int64_t m = 0, n = 0, k = 0;
  std::int64_t batch = 1;
  std::int64_t weights = 1;  ///< matrices, each of which serves an equal part of the batch
  std::string_view weight_type = {}, input_type = "f32";
};

/// These leave sizes that overflow, or do not fit each other, without a shape.
void set_product(const Product& product, Operations& records, Operation& operation);

/// Each of `tokens` passes `used` of `experts` matrices of m by k. The log does not say which.
void set_expert_product(const Product& tokens, std::int64_t used, std::int64_t experts,
                        Operations& records, Operation& operation);

/// Each tensor is [batch, heads, positions, head size]. An empty type is f16.
void set_attention(const model::Dims& query, const model::Dims& key, const model::Dims& value,
                   std::string_view cache_type, Operation& operation);

/// `4,1` of `[4,1]`, outermost first. Throws Malformed.
model::Dims sizes_in(std::string_view list);

}  // namespace perfhost::ggml
