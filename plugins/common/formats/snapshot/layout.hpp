// The keys of a snapshot, which its writer and its reader share. docs/compare.md shows one.
// Version 1 is frozen: keys may be added, and none may go or change its meaning.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace perfhost::snapshot {

/// The first key of the document.
inline constexpr std::string_view version_key = "perfhost_snapshot";
inline constexpr std::int64_t version = 1;

/// The columns that an object of `kernels` keeps, under their own names.
inline constexpr auto kernel_keys = std::to_array<std::string_view>({"library",   "library_version",
                                                                     "engine",    "isa",
                                                                     "threads",   "device_name",
                                                                     "op",        "native_op",
                                                                     "name",      "impl",
                                                                     "direction", "dtype",
                                                                     "shape",     "problem",
                                                                     "batch",     "m",
                                                                     "n",         "k",
                                                                     "category",  "rank"});

/// The same for `contexts`, which change from layer to layer far more often than kernels do.
inline constexpr auto context_keys =
    std::to_array<std::string_view>({"module", "module_type", "annotation", "training_pass"});

/// The places in a row of `layers`. Nulls at its end may be left out.
enum Cell : std::uint8_t {
  kernel,   ///< an index into `kernels`
  context,  ///< an index into `contexts`
  position,
  calls,    ///< in the whole log
  samples,  ///< the records that the times are taken from
  mean_ms,
  min_ms,  ///< null if the only sample is the mean
  median_ms,
  other_half_ms,
  runner_up_ms,
  cell_count,
};

}  // namespace perfhost::snapshot
