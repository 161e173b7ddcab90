// Which rank the others wait for, and why.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "common/timeline/conduct.hpp"
#include "common/timeline/matching.hpp"

namespace perfhost::present {

struct Standing {
  std::int64_t meetings = 0;
  std::int64_t arrived_last = 0;
  double wait_ms = 0;  ///< in a mean step
  bool is_straggler = false;
};

/// In the order of the job's ranks, as `conducts` is.
struct Verdict {
  std::vector<Standing> standings;
  std::string answer;  ///< paragraphs, between line feeds
  double lead_ms =
      0;  ///< by how much the typical rank waits longer in a step than the one that waits least
};

/// There must be a meeting.
Verdict judge(const timeline::Job& job, std::span<const timeline::Meeting> meetings,
              std::span<const timeline::Conduct> conducts, const Interner<std::string>& names);

}  // namespace perfhost::present
