// hipBLASLt's calls, as its bench commands, profile entries and result rows give them.
#pragma once

#include <string_view>
#include <vector>

#include "common/libraries/rocm/call_log.hpp"

namespace perfhost::rocm::hipblaslt {

inline constexpr std::string_view library = "hipblaslt";
inline constexpr std::string_view program = "hipblaslt-bench";

/// Throws Malformed.
std::vector<LoggedCall> calls_in(std::string_view line);

/// As describe_call(), but a grouped GEMM has no shape, since its members differ.
BlasKernel describe_matmul(Arguments call);

}  // namespace perfhost::rocm::hipblaslt
