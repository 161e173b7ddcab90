// The nodes of an .onnx file, without their data. The numbers of the fields are onnx.proto's.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <perfhost/model/shapes.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::onnxruntime {

struct ModelNode {
  std::string name;  ///< for one that has none, what ONNX Runtime calls it: `Conv_3`
  bool is_named = false;
  std::string type;
  std::vector<std::string> inputs;
  std::map<std::string, model::Dims, std::less<>> attributes;  ///< those that are integers
  std::string auto_pad;

  std::int64_t attribute(std::string_view key, std::size_t place, std::int64_t absent) const;
};

class ModelFile {
 public:
  /// `name` is for messages. Throws an Error, which completes "the file ...", unless the bytes are
  /// a whole model.
  ModelFile(std::string name, std::string_view bytes);

  const std::string& name() const { return name_; }
  const std::deque<ModelNode>& nodes() const { return nodes_; }
  /// Both are null if there is none.
  const ModelNode* node_named(std::string_view name) const;
  const ModelNode* producer_of(std::string_view tensor) const;
  /// The constant that a tensor is, or that it is only converted from.
  std::optional<model::Operand> constant(std::string_view tensor) const;

 private:
  void read_graph(std::string_view bytes, int depth);
  void read_node(std::string_view bytes, std::size_t place, int depth);

  std::string name_;
  std::deque<ModelNode> nodes_;
  std::map<std::string, std::size_t, std::less<>> by_name_, by_output_;
  std::map<std::string, model::Operand, std::less<>> constants_;
};

}  // namespace perfhost::onnxruntime
