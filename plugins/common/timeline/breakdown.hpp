// What a device's time is made of. docs/steps.md defines the parts.
#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include "common/timeline/host_activity.hpp"
#include "common/timeline/recording.hpp"

namespace perfhost::timeline {

struct Breakdown {
  // These four add up to the length of the window.
  std::int64_t compute_ns = 0;
  std::int64_t exposed_comm_ns = 0;
  std::int64_t exposed_copy_ns = 0;
  std::int64_t idle_ns = 0;

  std::int64_t comm_ns = 0;

  // These three add up to the idle time.
  std::int64_t idle_host_ns = 0;   ///< the next work had not been launched when the device ran dry
  std::int64_t idle_gap_ns = 0;    ///< short gaps between work that was queued
  std::int64_t idle_other_ns = 0;  ///< longer ones, and those before work that has no launch

  std::int64_t idle_unknown_ns = 0;  ///< of the last, the part before work that has no launch
  HostTime host;                     ///< during `idle_host_ns`, on the thread that launched next

  std::int64_t length_ns() const {
    return compute_ns + exposed_comm_ns + exposed_copy_ns + idle_ns;
  }
  void add(const Breakdown& other);

  static auto members(auto& self) {
    return std::tie(self.compute_ns, self.exposed_comm_ns, self.exposed_copy_ns, self.idle_ns,
                    self.comm_ns, self.idle_host_ns, self.idle_gap_ns, self.idle_other_ns,
                    self.idle_unknown_ns, self.host);
  }
};

class DeviceTimeline {
 public:
  /// All three must outlive it. The device must have work.
  DeviceTimeline(const Recording& recording, const Device& device, const HostActivity& host);

  /// From the start of its first work to the end of its last.
  Interval extent() const { return extent_; }
  /// Counts all work that runs in the window, whichever step launched it.
  Breakdown within(Interval window) const;

 private:
  enum class Cause : std::uint8_t { host, short_gap, queued, unknown };

  struct Gap : Interval {
    Cause cause;
    Id thread;  ///< of the launch that ends it
  };

  void add_gap(Interval gap, const Event* launch);

  const HostActivity& host_;
  Interval extent_;
  Union compute_, comm_, compute_or_comm_, busy_;
  std::vector<Gap> gaps_;
};

}  // namespace perfhost::timeline
