// The three layers of rocBLAS's log: trace lines, bench commands and profile entries.
#pragma once

#include <string_view>
#include <vector>

#include "common/libraries/rocm/call_log.hpp"

namespace perfhost::rocm::rocblas {

/// Each has a `function` as rocblas-bench names it, and its types. Throws Malformed.
std::vector<LoggedCall> calls_in(std::string_view line);

/// Whether the line traces a call that does no work, such as rocblas_set_stream.
bool is_housekeeping(std::string_view line);

}  // namespace perfhost::rocm::rocblas
