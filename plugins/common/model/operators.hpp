// One vocabulary for the operators of all frameworks, so that their profiles can be compared.
#pragma once

#include <string>
#include <string_view>

namespace perfhost::model {

enum class Framework { tflite, pytorch, onnxruntime, openvino, tensorflow, xla, ggml };

/// The `op` column for a framework's own word: oneDNN's name for the kind where it has one, else
/// the word in snake case. A backward operator has the kind of its forward one.
std::string op_of(Framework framework, std::string_view native_op);

}  // namespace perfhost::model
