// The SQLite export of a report. Only the tables of CUDA, NVTX and the GPUs are read, and of the
// strings only those that they refer to: the others hold the environment and command lines.
#pragma once

#include <string>

#include "common/libraries/gpu/capture.hpp"

namespace perfhost::nsys {

inline constexpr std::string_view library = "nsys";

void read_export(const std::string& path, const gpu::TraceOptions& options,
                 gpu::GpuRecords& records);

}  // namespace perfhost::nsys
