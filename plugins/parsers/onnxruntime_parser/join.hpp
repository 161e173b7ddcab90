// Completes a profile's node from its model. The profile is of the optimised graph, so the sizes of
// activations are always its own, and only weights and attributes are the model's.
#pragma once

#include <perfhost/error.hpp>
#include <perfhost/model/shapes.hpp>
#include <string_view>

#include "model_file.hpp"
#include "node.hpp"

namespace perfhost::onnxruntime {

/// The node that one of the profile was made from, by its name; null if there is none.
const ModelNode* origin_of(const ModelFile& file, std::string_view name);

/// `kernel` has its name and all that the profile tells. Throws an Error if the two contradict.
void join_model(const ModelFile& file, const model::Dims& input, const model::Dims& output,
                NodeKernel& kernel);

/// `fact` says what tells that.
Error wrong_model(const ModelFile& file, std::string_view fact);

}  // namespace perfhost::onnxruntime
