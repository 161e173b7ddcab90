// The records of a trace.
#pragma once

#include <cstdint>
#include <optional>
#include <perfhost/records.hpp>
#include <string>

#include "common/formats/chrome_trace/parser.hpp"
#include "events.hpp"
#include "timeline.hpp"

namespace perfhost::pytorch {

struct OperatorKernel : Kernel {
  std::string input_dims;
  std::string aux;
  std::optional<std::int64_t> rank;
  std::string_view category;
  model::SpanKernel span;
  timeline::ContextColumns context;
  model::StepKernel step;
  std::optional<double> bytes;
  std::optional<std::int64_t> world_size, message_bytes, group_size;
  std::string_view process_group, group_ranks;
  std::string_view work_accuracy, operands, device_capability;
  std::optional<std::int64_t> device_cores, device_memory_bytes;

  void declare(auto& column) {
    Kernel::declare(column);
    column("input_dims", input_dims, "sizes of the operator's tensors as recorded, such as 8x3:3",
           ColumnRole::other);
    column("aux", aux, "attention's mask, such as `causal`; `groups:8` or `sparse` for a product");
    column("rank", rank);
    column("category", category);
    span.declare(column);
    context.declare(column);
    step.declare(column);
    column("bytes", bytes, "of a transfer, or of the tensors that an operator reads and writes");
    column("world_size", world_size);
    column("message_bytes", message_bytes);
    column("group_size", group_size);
    column("process_group", process_group);
    column("group_ranks", group_ranks);
    column("work_accuracy", work_accuracy, find_unreserved_term("work_accuracy")->help,
           ColumnRole::kernel);
    column("operands", operands, find_unreserved_term("operands")->help, ColumnRole::kernel);
    column("device_cores", device_cores);
    column("device_capability", device_capability);
    column("device_memory_bytes", device_memory_bytes);
  }
};

struct OperatorCall : Call {
  std::optional<double> inclusive_ms;
  std::optional<double> kernels;
  std::optional<std::int64_t> thread;
  model::SpanCall span;
  model::StepCall step;

  void declare(auto& column) {
    Call::declare(column);
    column("inclusive_ms", inclusive_ms, "host time of one call with all that it called",
           Fold::mean);
    column("kernels", kernels, "kernels, copies and fills in one call on the device", Fold::mean);
    column("thread", thread, "the host's thread, or the device's stream");
    span.declare(column);
    step.declare(column);
  }
};

using OperatorRecords = Records<OperatorKernel, OperatorCall>;

/// Whether the trace names neither an operator for it, nor the collective or transfer that it is.
bool is_unattributed(const DeviceCall& call, const Timeline& trace, const Events& events);

void add_records(const Timeline& trace, const Events& events, Granularity granularity,
                 const trace::Ending& ending, OperatorRecords& records);

}  // namespace perfhost::pytorch
