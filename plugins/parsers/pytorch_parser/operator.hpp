// What the name of an event on the host says about it.
#pragma once

#include <cstdint>
#include <perfhost/model/span.hpp>
#include <string>
#include <string_view>

#include "collective.hpp"
#include "common/base/interner.hpp"
#include "work/models.hpp"

namespace perfhost::pytorch {

enum class Role : std::uint8_t {
  op,
  annotation,  ///< a range that the program named, or a profiler step
  module,      ///< the call of an nn.Module
  runtime,     ///< a call of CUDA or HIP, such as a launch
};

/// How the Python tracer starts the name of a module's call.
inline constexpr std::string_view module_prefix = "nn.Module: ";

/// Gloo runs a collective on the host, within an annotation whose name starts so.
inline constexpr std::string_view gloo_prefix = "gloo:";

struct Operator {
  Operator(std::string_view event_name, Role event_role);

  /// Whether it is where work is counted: all that it calls for the purpose is part of it.
  bool is_counted() const { return computes && work_model != nullptr && !work_model->is_wrapper; }
  /// Whether the two are steps of one operation, if one calls the other.
  bool is_like(const Operator& other) const;

  bool is_step() const { return kind == model::SpanKind::step; }
  bool is_aten() const { return name.starts_with("aten::"); }
  bool is_profiler_step() const { return name.starts_with("ProfilerStep#"); }

  std::string name;
  Role role;
  model::SpanKind kind = model::SpanKind::op;
  std::string op;
  std::string_view direction;
  const WorkModel* work_model = nullptr;
  std::optional<ServingBatch> batch;  ///< of a serving step
  bool computes = false;              ///< a convolution, a matrix product, attention or experts
  /// It does no work of the kind that its `op` suggests: a view, or the dispatch of a collective.
  bool is_overhead = false;
  bool needs_gpu = false;
  bool communicates = false;    ///< its arguments may describe a collective
  bool is_users_range = false;  ///< an annotation, but not one of the profiler's or a compiler's
  bool replays_graph = false;
  std::string_view training_pass;  ///< of all within it, if it begins one
};

/// An operator with the arguments that it was called with.
struct Signature {
  const Operator* op;
  std::string input_dims;
  std::string operands;  ///< only where a user may have to describe the work
  Work work;
  Collective collective = {};
  Id kernel = no_id;  ///< of a launch in a capture, if it names one
};

}  // namespace perfhost::pytorch
