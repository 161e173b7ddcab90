// What the counts of this plugin read and give.
#pragma once

#include <optional>
#include <perfhost/model/accuracy.hpp>
#include <string_view>
#include <vector>

#include "common/model/work.hpp"

namespace perfhost::model {

/// Where the shape does not say everything, oneDNN's own fields do.
struct GemmProblem : Problem {
  std::optional<std::string_view> aux, mds;

  void declare(auto& column) {
    Problem::declare(column);
    column("aux", aux, if_present);
    column("mds", mds, if_present);
  }

  bool aux_has(std::string_view word) const { return contains(aux.value_or(""), word); }
};

struct Work {
  GemmWork work;
  std::optional<double> bytes;
  std::string_view accuracy = {};

  void declare(auto& column) {
    work.declare(column);
    column("bytes", bytes);
    column("work_accuracy", accuracy);
  }
};

/// A stack of matrices.
struct Matrices {
  Dims stack;
  std::int64_t rows, columns;

  /// Those in memory, by the strides of the tensor that oneDNN calls `name`.
  std::int64_t stored_elements(const GemmProblem& problem, std::string_view name) const;
};

/// Older logs list the result after the `operands`, which adds nothing.
std::vector<Matrices> parse_matrices(std::string_view shape, std::size_t operands);

// Each throws Uncountable.
Work count_matmul(const GemmProblem& problem);
Work count_brgemm(const GemmProblem& problem);
Work count_inner_product(const GemmProblem& problem);
Work count_gated_mlp(const GemmProblem& problem);
Work count_experts(const GemmProblem& problem);
std::optional<Work> count_rnn(const GemmProblem& problem);
Work count_attention(const GemmProblem& problem);

}  // namespace perfhost::model
