// What a row's type and name say about the operator.
#pragma once

#include <cstdint>
#include <optional>
#include <perfhost/record.hpp>
#include <string_view>

#include "row.hpp"

namespace perfhost::tflite {

/// The `op` of a row that stands for all the nodes that a delegate took over.
inline constexpr std::string_view delegate_op = "delegate";

enum class Role {
  builtin,   ///< run by the interpreter
  delegate,  ///< opaque
  kernel,    ///< one of a delegate's own
};

enum class Backend { other, xnnpack, gpu };

struct NodeType {
  Role role = Role::builtin;
  Backend backend = Backend::other;
};

/// Also sets `op`, `engine`, `impl` and the data types of `kernel`.
NodeType classify(const Row& row, Kernel& kernel);

/// The index in the model. A delegate's kernels have none: their numbers restart in each partition.
std::optional<std::int64_t> node_index(const Row& row);

}  // namespace perfhost::tflite
