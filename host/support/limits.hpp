// Bounds far above real use, past which the host refuses rather than run out of memory or time.
#pragma once

#include <cstddef>

namespace perfhost::host::limits {

inline constexpr std::size_t line_bytes = std::size_t{64} << 20U;
inline constexpr std::size_t head_bytes = std::size_t{64} << 20U;  ///< that a parser may peek at
inline constexpr std::size_t nested_archives = 4;
inline constexpr std::size_t archive_members = 100'000;  ///< with those of archives within it
inline constexpr std::size_t archive_bytes = std::size_t{64}
                                             << 30U;  ///< that its members unpack to
inline constexpr int zstd_window_log = 31;
inline constexpr std::size_t pipeline_bytes = std::size_t{1} << 20U;
inline constexpr std::size_t dots_per_line = 1000;  ///< of a pipeline file
inline constexpr std::size_t stages = 256;
inline constexpr std::size_t includes = 256;
inline constexpr std::size_t parameters = 256;
inline constexpr std::size_t columns = 16384;
inline constexpr std::size_t threads = 256;

}  // namespace perfhost::host::limits
