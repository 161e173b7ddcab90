#include "model_file.hpp"

#include <flatbuffers/flatbuffers.h>

#include <algorithm>
#include <perfhost/error.hpp>

namespace perfhost::tflite {
namespace {

void require(bool holds) {
  if (!holds) throw Error("is cut short or damaged; copy it again, as a binary file");
}

/// A table whose fields are verified as they are read. An absent one has only defaults.
class Table {
 public:
  Table(const flatbuffers::Table* table, flatbuffers::Verifier& verifier)
      : table_(table), verifier_(verifier) {
    require(table == nullptr || (table->VerifyTableStart(verifier) && verifier.EndTable()));
  }

  template <class Number>
  Number number(int slot, Number absent = 0) const {
    if (table_ == nullptr) return absent;
    require(table_->VerifyField<Number>(verifier_, field(slot), sizeof(Number)));
    return table_->GetField<Number>(field(slot), absent);
  }

  Table table(int slot) const { return {pointer<flatbuffers::Table>(slot), verifier_}; }

  std::string text(int slot) const {
    const auto* text = pointer<flatbuffers::String>(slot);
    require(verifier_.VerifyString(text));
    return text != nullptr ? text->str() : "";
  }

  std::vector<std::int64_t> integers(int slot) const {
    const auto* list = vector<std::int32_t>(slot);
    return list != nullptr ? std::vector<std::int64_t>(list->begin(), list->end())
                           : std::vector<std::int64_t>();
  }

  std::vector<Table> tables(int slot) const {
    std::vector<Table> all;
    if (const auto* list = vector<flatbuffers::Offset<flatbuffers::Table>>(slot)) {
      for (const flatbuffers::Table* table : *list) all.emplace_back(table, verifier_);
    }
    return all;
  }

 private:
  static flatbuffers::voffset_t field(int slot) {
    return flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(slot));
  }

  template <class Value>
  const Value* pointer(int slot) const {
    if (table_ == nullptr) return nullptr;
    require(table_->VerifyOffset(verifier_, field(slot)));
    return table_->GetPointer<const Value*>(field(slot));
  }

  template <class Item>
  const flatbuffers::Vector<Item>* vector(int slot) const {
    const auto* list = pointer<flatbuffers::Vector<Item>>(slot);
    require(verifier_.VerifyVector(list));
    return list;
  }

  const flatbuffers::Table* table_;
  flatbuffers::Verifier& verifier_;
};

using Names = std::initializer_list<std::pair<int, std::string_view>>;

std::string_view name_of(std::int64_t number, Names names) {
  const auto* const found =
      std::ranges::find(names, number, [](const auto& each) { return each.first; });
  return found != names.end() ? found->second : "";
}

/// Codes above 127 have only the newer field, and old files only the older.
std::string_view type_of(const Table& code) {
  return name_of(std::max<std::int32_t>(code.number<std::int8_t>(0), code.number<std::int32_t>(3)),
                 {{0, "ADD"},
                  {1, "AVERAGE_POOL_2D"},
                  {2, "CONCATENATION"},
                  {3, "CONV_2D"},
                  {4, "DEPTHWISE_CONV_2D"},
                  {6, "DEQUANTIZE"},
                  {9, "FULLY_CONNECTED"},
                  {14, "LOGISTIC"},
                  {17, "MAX_POOL_2D"},
                  {18, "MUL"},
                  {19, "RELU"},
                  {22, "RESHAPE"},
                  {23, "RESIZE_BILINEAR"},
                  {25, "SOFTMAX"},
                  {34, "PAD"},
                  {39, "TRANSPOSE"},
                  {40, "MEAN"},
                  {67, "TRANSPOSE_CONV"},
                  {114, "QUANTIZE"},
                  {118, "IF"},
                  {119, "WHILE"},
                  {126, "BATCH_MATMUL"},
                  {132, "CONV_3D"}});
}

ModelTensor tensor_of(const Table& table) {
  ModelTensor tensor{{table.integers(0), name_of(table.number<std::int8_t>(1), {{0, "f32"},
                                                                                {1, "f16"},
                                                                                {2, "s32"},
                                                                                {3, "u8"},
                                                                                {4, "s64"},
                                                                                {6, "boolean"},
                                                                                {7, "s16"},
                                                                                {9, "s8"},
                                                                                {10, "f64"},
                                                                                {17, "s4"},
                                                                                {18, "bf16"}})},
                     table.text(3)};
  if (std::ranges::any_of(tensor.dims, [](std::int64_t size) { return size < 0; }))
    tensor.type = {};
  return tensor;
}

void read_options(const Table& options, ModelOperator& op) {
  if (op.type == "BATCH_MATMUL") {
    for (const int factor : {0, 1})
      op.transposes[factor] = options.number<std::uint8_t>(factor) != 0;
    return;
  }
  const int dilation = op.type == "CONV_2D" ? 4 : 5;
  op.window = {
      options.number<std::int8_t>(0) == 0,
      {options.number<std::int32_t>(2), options.number<std::int32_t>(1)},
      {options.number<std::int32_t>(dilation + 1, 1), options.number<std::int32_t>(dilation, 1)}};
}

Subgraph subgraph_of(const Table& table, const std::vector<std::string_view>& types) {
  Subgraph subgraph;
  for (const Table& tensor : table.tables(0)) subgraph.tensors.push_back(tensor_of(tensor));
  const auto places = [&](const std::vector<std::int64_t>& listed) {
    std::vector<std::size_t> present;
    for (const std::int64_t place : listed) {
      require(place < std::ssize(subgraph.tensors));
      if (place >= 0) present.push_back(static_cast<std::size_t>(place));
    }
    return present;
  };
  for (const Table& each : table.tables(3)) {
    const auto code = each.number<std::uint32_t>(0);
    require(code < types.size());
    ModelOperator op{types[code], places(each.integers(1)), places(each.integers(2))};
    if (op.type == "CONV_2D" || op.type == "DEPTHWISE_CONV_2D" || op.type == "BATCH_MATMUL")
      read_options(each.table(4), op);
    subgraph.operators.push_back(std::move(op));
  }
  return subgraph;
}

}  // namespace

std::vector<Subgraph> read_subgraphs(std::string_view bytes) {
  if (bytes.size() < 8 || bytes.substr(4, 4) != "TFL3")
    throw Error("is no TFLite model; give the .tflite file that the benchmark ran");
  // The weights of a large model follow the flatbuffer.
  flatbuffers::Verifier verifier(
      reinterpret_cast<const std::uint8_t*>(bytes.data()),
      std::min<std::size_t>(bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1));
  require(verifier.VerifyOffset(0) != 0);
  const Table root(flatbuffers::GetRoot<flatbuffers::Table>(bytes.data()), verifier);
  std::vector<std::string_view> types;
  for (const Table& code : root.tables(1)) types.push_back(type_of(code));
  std::vector<Subgraph> subgraphs;
  for (const Table& subgraph : root.tables(2)) subgraphs.push_back(subgraph_of(subgraph, types));
  require(!subgraphs.empty());
  return subgraphs;
}

}  // namespace perfhost::tflite
