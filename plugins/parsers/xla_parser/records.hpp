// The record of an XLA or TensorFlow profile.
#pragma once

#include <cstdint>
#include <optional>
#include <perfhost/model/span.hpp>
#include <perfhost/model/step.hpp>
#include <perfhost/records.hpp>
#include <string>

#include "common/libraries/gpu/records.hpp"

namespace perfhost::xla {

struct Device : gpu::Device {
  std::optional<double> clock_ghz, peak_gflops, peak_gbps;
};

/// What one execution of an operation does.
struct Work {
  std::optional<double> flops, bytes;
  std::string_view accuracy;
  std::string operands;
  std::optional<std::int64_t> message_bytes;
};

struct XlaKernel : Kernel {
  std::string hlo_module, program_id, op_name;
  std::string module, module_path;
  std::string_view category, training_pass;
  Work work;
  Device device;
  model::SpanKernel span;
  model::StepKernel step;

  void declare(auto& column) {
    Kernel::declare(column);
    column("hlo_module", hlo_module, "the compiled function, such as jit_train_step");
    column("program_id", program_id, "tells apart the compilations of one function",
           ColumnRole::other);
    column("op_name", op_name, "the path of the framework's operation that it was made from",
           ColumnRole::other);
    column("category", category);
    column("module", module);
    column("module_path", module_path);
    column("training_pass", training_pass);
    column("message_bytes", work.message_bytes);
    column("flops", work.flops);
    column("bytes", work.bytes);
    column("work_accuracy", work.accuracy, find_unreserved_term("work_accuracy")->help,
           ColumnRole::kernel);
    column("operands", work.operands, find_unreserved_term("operands")->help, ColumnRole::kernel);
    column("device_cores", device.cores);
    column("device_capability", device.capability);
    column("device_memory_bytes", device.memory_bytes);
    column("device_clock_ghz", device.clock_ghz);
    column("device_peak_gflops", device.peak_gflops);
    column("device_peak_gbps", device.peak_gbps);
    span.declare(column);
    step.declare(column);
  }
};

struct XlaCall : Call {
  model::SpanCall span;
  model::StepCall step;

  void declare(auto& column) {
    Call::declare(column);
    span.declare(column);
    step.declare(column);
  }
};

using XlaRecords = Records<XlaKernel, XlaCall>;

}  // namespace perfhost::xla
