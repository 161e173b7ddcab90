// What a node does, from the tensors that a profile lists for it. It lists no attributes, and
// leaves out without a trace the weights that a kernel has packed.
#pragma once

#include <cstdint>
#include <optional>
#include <perfhost/model/shapes.hpp>
#include <perfhost/model/span.hpp>
#include <perfhost/model/step.hpp>
#include <perfhost/record.hpp>
#include <perfhost/role.hpp>
#include <string>
#include <string_view>

namespace perfhost::onnxruntime {

struct NodeKernel : Kernel {
  std::optional<std::int64_t> node_index;
  std::string input_dims;
  std::string output_dims;
  model::SpanKernel span;
  model::StepKernel step;
  std::string operands;
  std::optional<double> bytes;

  /// For a record of a node whose work another record carries.
  void clear_work() {
    shape.clear();
    operands.clear();
    bytes.reset();
  }

  void declare(auto& column) {
    Kernel::declare(column);
    column("node_index", node_index, "the node's number in the optimised graph or subgraph");
    column("input_dims", input_dims, "sizes of the inputs that are listed, such as 8x100:50",
           ColumnRole::other);
    column("output_dims", output_dims, "sizes of the outputs", ColumnRole::other);
    span.declare(column);
    step.declare(column);
    column("operands", operands, find_unreserved_term("operands")->help, ColumnRole::kernel);
    column("bytes", bytes, "of a node whose shape does not tell all that it reads and writes");
  }
};

class ModelFile;

/// Moves the last axis to the second place.
model::Dims channels_first(model::Dims dims);

/// Sets the name, the operation, the types, the sizes and, if the work can be told, the shape. The
/// lists are JSON text such as `[{"float":[8,100]},{"float":[50]}]`. `file` may be null.
NodeKernel describe_node(std::string_view name, std::string_view type, std::string_view inputs,
                         std::string_view outputs, const ModelFile* file);

}  // namespace perfhost::onnxruntime
