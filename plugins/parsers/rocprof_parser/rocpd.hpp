// The database of rocprofv3, and that of rocmProfileData, whose tables have the same prefix. Their
// views are not run, and the table with the command and the environment is not read.
#pragma once

#include <string>

#include "common/libraries/gpu/capture.hpp"

namespace perfhost::rocprof {

void read_database(const std::string& path, const gpu::TraceOptions& options,
                   gpu::GpuRecords& records);

}  // namespace perfhost::rocprof
