// Which rank the others wait for, and why.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "common/timeline/matching.hpp"
#include "conduct.hpp"

namespace perfhost::ranks {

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
};

/// There must be a meeting.
Verdict judge(const timeline::Job& job, std::span<const timeline::Meeting> meetings,
              std::span<const Conduct> conducts, const Interner<std::string>& names);

}  // namespace perfhost::ranks
