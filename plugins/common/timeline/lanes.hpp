// Spreads intervals over lanes, for viewers that refuse two that partly overlap in one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "common/timeline/intervals.hpp"

namespace perfhost::timeline {

class Lanes {
 public:
  struct Rules {
    bool may_nest = false;  ///< an interval may lie within another of its lane
    /// One that starts this much too early is moved, since logs round their timestamps.
    std::int64_t slack_ns = 0;
    std::size_t max_lanes = 256;  ///< beyond them, intervals do overlap
  };

  struct Placement {
    std::size_t lane = 0;
    std::int64_t start_ns = 0;
  };

  explicit Lanes(Rules rules) : rules_(rules) {}

  /// In the first lane that has room. Intervals that come by their starts, the longer first, take
  /// the fewest lanes.
  Placement place(Interval interval);

 private:
  /// The intervals that hold the latest start, outermost first.
  using Lane = std::vector<Interval>;

  /// Where the interval starts if the lane has room for it.
  std::optional<std::int64_t> start_in(const Lane& lane, Interval interval) const;

  Rules rules_;
  std::vector<Lane> lanes_;
};

}  // namespace perfhost::timeline
