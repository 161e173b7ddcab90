// Finds the operators of a model that the rows of a table stand for.
#pragma once

#include <optional>
#include <span>

#include "emit.hpp"
#include "model_file.hpp"
#include "node_type.hpp"

namespace perfhost::tflite {

struct JoinedRow {
  const Row* row;
  Role role;
  Node* node;
};

/// Gives each node of the block's rows its work. Returns the flops of the operators that no row
/// names, if it has any. Throws an Error if a row contradicts the model.
std::optional<double> join_model(const ModelFile& file, const Block& block,
                                 std::span<const JoinedRow> rows);

}  // namespace perfhost::tflite
