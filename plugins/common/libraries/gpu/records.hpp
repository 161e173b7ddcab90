// The record of the GPU vendors' profilers, which know kernels by their names and nothing of
// shapes.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <perfhost/model/span.hpp>
#include <perfhost/model/step.hpp>
#include <perfhost/records.hpp>
#include <string>
#include <string_view>

namespace perfhost::gpu {

/// Empty text is null.
struct Device {
  std::string name, capability;
  std::optional<std::int64_t> cores, memory_bytes;
};

/// What the hardware counted during one launch.
struct Counted {
  std::map<std::string_view, double> flops;  ///< by the type of the arithmetic; empty if unknown
  std::optional<double> bytes;               ///< to and from the device's memory
};

struct GpuKernel : Kernel {
  std::string grid, annotation;
  std::string_view category, work_accuracy;
  std::optional<std::int64_t> rank;
  std::optional<double> flops, bytes;
  Device device;
  model::SpanKernel span;
  model::StepKernel step;

  void declare(auto& column) {
    Kernel::declare(column);
    column("grid", grid, "blocks of the launch and threads of a block, such as 64x4x1:128x1x1");
    column("category", category);
    column("rank", rank);
    column("annotation", annotation);
    column("flops", flops, "operations of one call, as the hardware counted them",
           ColumnRole::other);
    column("bytes", bytes,
           "of a copy or a fill; of a kernel, the traffic that the hardware counted",
           ColumnRole::other);
    column("work_accuracy", work_accuracy, find_unreserved_term("work_accuracy")->help,
           ColumnRole::kernel);
    column("device_cores", device.cores);
    column("device_capability", device.capability);
    column("device_memory_bytes", device.memory_bytes);
    span.declare(column);
    step.declare(column);
  }
};

struct GpuCall : Call {
  std::optional<double> min_ms, max_ms;
  std::optional<std::int64_t> thread;
  model::SpanCall span;
  model::StepCall step;

  void declare(auto& column) {
    Call::declare(column);
    column("min_ms", min_ms);
    column("max_ms", max_ms);
    column("thread", thread, "the host's thread, or the device's stream");
    span.declare(column);
    step.declare(column);
  }
};

using GpuRecords = Records<GpuKernel, GpuCall>;

/// A kernel, copy or fill in the scope `device`. Its `op` and category follow its name.
GpuKernel work_named(std::string_view library, std::string_view name);

void set_device(GpuKernel& kernel, const Device& device);

/// Its `dtype` becomes the type with most flops.
void set_counted(GpuKernel& kernel, const Counted& counted);

/// `device`, or in a log of several `device 2`.
std::string device_scope(std::int64_t device, std::size_t devices);

}  // namespace perfhost::gpu
