// What one rank did: in all, and on its way to each collective. It is all that is kept of a trace.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "common/base/interner.hpp"
#include "common/timeline/breakdown.hpp"
#include "common/timeline/job.hpp"

namespace perfhost::timeline {

/// The time from the end of one collective, or from the start of the first step, to the next.
struct Approach {
  std::int64_t compute_ns = 0;
  std::int64_t copy_ns = 0;
  std::int64_t idle_ns = 0;
  std::int64_t kernel_ns = 0;
  std::int64_t host_ns = 0;
  Id kernel = no_id;  ///< the name of the work that took longest, `kernel_ns` in all
  Id host = no_id;    ///< that of the host's code that most idle time passed in, `host_ns` of it

  static auto members(auto& self) {
    return std::tie(self.compute_ns, self.copy_ns, self.idle_ns, self.kernel_ns, self.host_ns,
                    self.kernel, self.host);
  }
};

struct Conduct {
  Breakdown total;
  std::size_t steps = 1;             ///< a recording that has none counts as one
  std::vector<Approach> approaches;  ///< for each of the rank's collectives

  static auto members(auto& self) { return std::tie(self.total, self.steps, self.approaches); }
};

Conduct conduct_of(const Recording& recording, const Device& device, const Steps& steps,
                   const Rank& rank, Interner<std::string>& names);

}  // namespace perfhost::timeline
