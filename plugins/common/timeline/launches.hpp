// Ties work on a device to what launched it, by a number that the profiler gives to both.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "common/base/interner.hpp"

namespace perfhost::timeline {

/// Profilers count correlations from 1.
inline constexpr std::int64_t no_correlation = 0;

class LaunchIndex {
 public:
  void add(std::int64_t correlation, Id launcher) {
    if (correlation == no_correlation) return;
    is_sorted_ = is_sorted_ && (entries_.empty() || entries_.back().correlation <= correlation);
    entries_.push_back({correlation, launcher});
  }
  /// `no_id` if there is none, or if several launchers share the number, as in merged traces.
  Id find(std::int64_t correlation) const;

 private:
  /// A call of the runtime and its own calls of the driver are never more.
  static constexpr std::size_t max_sharing = 8;

  struct Entry {
    std::int64_t correlation;
    Id launcher;
  };
  mutable std::vector<Entry> entries_;  // sorted by the first find() that needs it
  mutable bool is_sorted_ = true;
  mutable std::size_t last_found_ = 0;
};

}  // namespace perfhost::timeline
