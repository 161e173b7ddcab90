// The calls by which the host starts and awaits a device's work, as one sequence. A thread that
// runs the backward pass takes turns with the main one, so the two are merged.
#pragma once

#include <cstdint>
#include <vector>

#include "common/timeline/recording.hpp"
#include "common/timeline/steps.hpp"

namespace perfhost::timeline {

struct LaneCall {
  enum class Kind : std::uint8_t {
    launch,         ///< of one piece of work, which is ready when the call ends
    batch_launch,   ///< of several, as of a graph, which become ready during the call
    blocking_copy,  ///< it waits for the copy that it launches
    stream_wait,    ///< it tells a stream to wait for another
    device_sync,
    stream_sync,
    event_sync,
  };

  Id event;  ///< among the host's
  Interval interval;
  Kind kind;
  std::vector<Id> work = {};  ///< by their starts
  bool is_in_operator = false;
};

/// Those of the steps, by their starts. Throws Unreplayable if they are not one sequence.
std::vector<LaneCall> host_lane(const Recording& recording, const Steps& steps);

}  // namespace perfhost::timeline
