// The operations of TensorFlow that XLA has not compiled.
#pragma once

#include <optional>
#include <string_view>

#include "event.hpp"
#include "records.hpp"

namespace perfhost::xla {

struct TensorflowOp {
  std::string_view node, type;
};

/// Nothing unless the event is named `NODE:TYPE`, and shown as its type.
std::optional<TensorflowOp> tensorflow_op_of(const Event& event);

/// `shapes` is the stat that lists the inputs, as `(float[4,32];float[32,8])`, and may be empty.
void describe_tensorflow(const TensorflowOp& op, std::string_view shapes, XlaKernel& kernel);

/// Whether the operations of a function that it calls have events of their own.
bool calls_a_function(std::string_view type);

}  // namespace perfhost::xla
