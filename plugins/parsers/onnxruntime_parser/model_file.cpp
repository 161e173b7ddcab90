#include "model_file.hpp"

#include <fmt/core.h>

#include "common/formats/protobuf/message.hpp"

namespace perfhost::onnxruntime {
namespace {

using protobuf::Message;

constexpr int max_depth = 16;

model::Operand tensor_of(const Message& tensor) {
  static constexpr std::pair<int, std::string_view> types[]{
      {1, "f32"},      {2, "u8"},       {3, "s8"},    {6, "s32"},      {7, "s64"},
      {10, "f16"},     {11, "f64"},     {16, "bf16"}, {17, "f8_e4m3"}, {18, "f8_e4m3"},
      {19, "f8_e5m2"}, {20, "f8_e5m2"}, {21, "u4"},   {22, "s4"}};
  model::Operand operand{tensor.integers(1)};
  const std::int64_t type = tensor.integer(2);
  for (const auto& [number, name] : types) {
    if (number == type) operand.type = name;
  }
  return operand;
}

}  // namespace

std::int64_t ModelNode::attribute(std::string_view key, std::size_t place,
                                  std::int64_t absent) const {
  const auto found = attributes.find(key);
  return found != attributes.end() && place < found->second.size() ? found->second[place] : absent;
}

ModelFile::ModelFile(std::string name, std::string_view bytes) : name_(std::move(name)) {
  constexpr const char* no_model =
      "is no ONNX model; give the .onnx file that the session loaded or wrote";
  if (!bytes.starts_with('\x08')) throw Error(no_model);  // the IR version
  try {
    read_graph(Message(bytes).text(7), 0);
  } catch (const protobuf::Damaged& fault) {
    throw Error(fmt::format(
        "is no ONNX model, or is cut short or damaged: {}; copy it again, as a binary file",
        fault.what()));
  }
  if (nodes_.empty()) throw Error(no_model);
}

void ModelFile::read_graph(std::string_view bytes, int depth) {
  if (depth == max_depth) throw protobuf::Damaged("a graph lies within too many others");
  std::size_t place = 0;
  Message(bytes).for_each([&](const protobuf::Field& field) {
    if (field.number == 1) read_node(field.bytes, place++, depth);
    if (field.number == 5)
      constants_.emplace(Message(field.bytes).text(8), tensor_of(Message(field.bytes)));
  });
}

void ModelFile::read_node(std::string_view bytes, std::size_t place, int depth) {
  const Message fields(bytes);
  const std::size_t index = nodes_.size();
  ModelNode& node = nodes_.emplace_back();
  node.type = fields.text(4);
  node.is_named = !fields.text(3).empty();
  node.name = node.is_named ? std::string(fields.text(3)) : fmt::format("{}_{}", node.type, place);
  by_name_.emplace(node.name, index);
  fields.for_each(1, [&](std::string_view input) { node.inputs.emplace_back(input); });
  fields.for_each(2, [&](std::string_view output) { by_output_.emplace(output, index); });
  fields.for_each(5, [&](std::string_view text) {
    const Message attribute(text);
    const std::string_view key = attribute.text(1);
    model::Dims values = attribute.integers(8);
    if (const auto value = attribute.field(3).integer) values = {*value};
    if (!values.empty()) node.attributes.emplace(key, std::move(values));
    if (key == "auto_pad") node.auto_pad = attribute.text(4);
    if (key == "value" && node.type == "Constant")
      constants_.emplace(fields.text(2), tensor_of(attribute.message(5)));
    if (!attribute.text(6).empty()) read_graph(attribute.text(6), depth + 1);
  });
}

const ModelNode* ModelFile::node_named(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found != by_name_.end() ? &nodes_[found->second] : nullptr;
}

const ModelNode* ModelFile::producer_of(std::string_view tensor) const {
  const auto found = by_output_.find(tensor);
  return found != by_output_.end() ? &nodes_[found->second] : nullptr;
}

std::optional<model::Operand> ModelFile::constant(std::string_view tensor) const {
  bool is_quantised = false;
  for (int step = 0; step < max_depth; ++step) {
    if (const auto found = constants_.find(tensor); found != constants_.end())
      return model::Operand{found->second.dims, is_quantised ? "s8" : found->second.type};
    const ModelNode* node = producer_of(tensor);
    if (node == nullptr || node->inputs.empty()) break;
    is_quantised = is_quantised || node->type == "QuantizeLinear";
    if (!node->type.ends_with("uantizeLinear") && node->type != "Cast" && node->type != "Identity")
      break;
    tensor = node->inputs.front();
  }
  return std::nullopt;
}

}  // namespace perfhost::onnxruntime
