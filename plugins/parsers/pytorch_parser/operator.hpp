// What the name of an event on the host says about it.
#pragma once

#include <cstdint>
#include <perfhost/model/span.hpp>
#include <string>
#include <string_view>

#include "work.hpp"

namespace perfhost::pytorch {

enum class Role : std::uint8_t {
  op,
  annotation,  ///< a range that the program named, or a profiler step
  module,      ///< the call of an nn.Module
  runtime,     ///< a call of CUDA or HIP, such as a launch
};

/// How the Python tracer starts the name of a module's call.
inline constexpr std::string_view module_prefix = "nn.Module: ";

struct Operator {
  Operator(std::string_view event_name, Role event_role);

  /// Whether it is where work is counted: all that it calls for the purpose is part of it.
  bool is_counted() const { return computes && layout != nullptr && !layout->is_wrapper; }
  /// Whether the two are steps of one operation, if one calls the other.
  bool is_like(const Operator& other) const;

  bool is_step() const { return kind == model::SpanKind::step; }

  std::string name;
  Role role;
  model::SpanKind kind = model::SpanKind::op;
  std::string op;
  std::string_view direction;
  const ArgumentLayout* layout = nullptr;
  bool computes = false;  ///< a convolution, a matrix product or attention
  bool is_view = false;   ///< it moves no data, although other frameworks' namesakes do
  bool needs_gpu = false;
};

/// An operator with the arguments that it was called with.
struct Signature {
  const Operator* op;
  std::string input_dims;
  Work work;
};

}  // namespace perfhost::pytorch
