// The work of one call of an operator.
#pragma once

#include <cstdint>
#include <optional>
#include <perfhost/model/accuracy.hpp>
#include <perfhost/model/shapes.hpp>
#include <string>
#include <string_view>
#include <variant>

#include "common/model/attention.hpp"
#include "serving.hpp"

namespace perfhost::pytorch {

// ---- What an operator's arguments leave open, and something else may tell.

/// The lengths of the sequences, which a serving step's annotation has.
struct NeedsLengths {
  model::PackedAttention attention;  ///< without its keys and pairs
  model::Mask mask;
  bool is_paged = false;      ///< its queries are those of the step, perhaps with padding
  bool hides_window = false;  ///< the mask may leave fewer pairs
};

/// The width of a layer whose weights are packed, which the result that it allocates has.
struct NeedsResult {
  model::Dims input;
};

/// The size of an expert and their number for each token, which the user knows.
struct NeedsExperts {
  model::Experts experts;
};

/// No need itself: it is the result of the operator around it.
struct Allocation {
  model::Dims dims;
};

/// What is unknown is empty.
struct Work {
  std::string shape = {};
  std::string_view src_dtype = {}, wei_dtype = {}, dst_dtype = {};
  std::string_view dtype = {};  ///< if it is not the class of `src_dtype`
  std::string_view direction = {};
  std::string aux = {};
  /// In place of those that follow from the shape.
  std::optional<double> bytes = {};
  /// What it reads and writes in lists of tensors, whose type is not recorded. Not among `bytes`.
  std::int64_t untyped_elements = 0;
  model::Accuracy accuracy = model::Accuracy::exact;
  bool is_transposed = false;
  std::variant<std::monostate, NeedsLengths, NeedsResult, NeedsExperts, Allocation> open = {};

  bool is_known() const { return !shape.empty() || bytes; }
  template <class Need>
  const Need* needs() const {
    return std::get_if<Need>(&open);
  }
};

/// The option `moe`.
struct ExpertSizes {
  std::int64_t top_k = 0;
  std::int64_t inner = 0;
  std::string_view weights = {};  ///< their type in memory, if it is not that of the tokens
  std::string_view dtype = {};    ///< the same for the type that they are multiplied in
};

// Each gives `work` as it is unless that needs this, and the two fit.
Work completed(Work work, const ServingBatch& batch);
Work completed(Work work, const Allocation& result);
Work completed(Work work, const ExpertSizes& sizes);

}  // namespace perfhost::pytorch
