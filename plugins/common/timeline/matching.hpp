// Finds each collective on all of its ranks. It needs no common clock: the ranks of a group run
// its collectives in one order.
#pragma once

#include <cstdint>
#include <perfhost/error.hpp>
#include <vector>

#include "common/timeline/job.hpp"

namespace perfhost::timeline {

/// The ranks' collectives do not line up. The message says where.
class Mismatch : public Error {
 public:
  using Error::Error;
};

/// One collective, on two ranks or more.
struct Meeting {
  struct Arrival {
    Id rank;        ///< among the job's
    Id collective;  ///< among the rank's
  };

  std::vector<Arrival> arrivals;
  /// The shortest time that a rank spent in it. That rank came last and waited for nobody; what
  /// another spent beyond this, it waited.
  std::int64_t transfer_ns = 0;
  Id last = 0;  ///< that rank
};

/// Of the comparable collectives that make ranks meet. The job's ranks must have numbers.
std::vector<Meeting> match_collectives(const Job& job);

}  // namespace perfhost::timeline
