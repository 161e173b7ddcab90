// The records of a trace, and what its reader should know about them.
#pragma once

#include <cstdint>
#include <optional>
#include <perfhost/records.hpp>
#include <string>

#include "common/formats/chrome_trace/parser.hpp"
#include "events.hpp"

namespace perfhost::pytorch {

struct OperatorKernel : Kernel {
  std::string input_dims;
  std::string aux;
  std::optional<std::int64_t> rank;
  std::string_view category;
  model::SpanKernel span;

  void declare(auto& column) {
    Kernel::declare(column);
    column("input_dims", input_dims, "sizes of the operator's tensors as recorded, such as 8x3:3",
           ColumnRole::other);
    column("aux", aux, "`causal` for attention that is");
    column("rank", rank);
    column("category", category);
    span.declare(column);
  }
};

struct OperatorCall : Call {
  std::optional<double> inclusive_ms;
  std::optional<double> kernels;
  std::optional<std::int64_t> thread;
  model::SpanCall span;

  void declare(auto& column) {
    Call::declare(column);
    column("inclusive_ms", inclusive_ms, "host time of one call with all that it called",
           Fold::mean);
    column("kernels", kernels, "kernels, copies and fills in one call on the device", Fold::mean);
    column("thread", thread, "the host's thread, or the device's stream");
    span.declare(column);
  }
};

using OperatorRecords = Records<OperatorKernel, OperatorCall>;

/// Uses up the events.
void report(Events& events, Granularity granularity, const trace::Ending& ending,
            OperatorRecords& records);

}  // namespace perfhost::pytorch
