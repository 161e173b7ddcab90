// The graphs of a .tflite file. The slots are those of schema.fbs in google-ai-edge/LiteRT.
#pragma once

#include <cstdint>
#include <optional>
#include <perfhost/model/shapes.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::tflite {

struct ModelTensor : model::Operand {
  std::string name;
};

/// Of a convolution. Its pairs are height and width.
struct WindowOptions {
  bool pads = false;
  std::int64_t stride[2]{1, 1};
  std::int64_t dilation[2]{1, 1};
};

struct ModelOperator {
  std::string_view type;  ///< as a profile names it; empty for the rarer ones
  /// Places among the subgraph's tensors. Absent inputs are left out.
  std::vector<std::size_t> inputs = {}, outputs = {};
  WindowOptions window = {};
  bool transposes[2]{};  ///< of a BATCH_MATMUL's factors
};

struct Subgraph {
  std::vector<ModelTensor> tensors;
  std::vector<ModelOperator> operators;
};

struct ModelFile {
  std::string name;  ///< for messages
  std::vector<Subgraph> subgraphs;
};

/// Throws an Error, which completes "the file ...", unless the bytes are a whole model.
std::vector<Subgraph> read_subgraphs(std::string_view bytes);

}  // namespace perfhost::tflite
