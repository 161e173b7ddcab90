// What the advisor keeps of each recording, once the rules on its steps have read it.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/timeline/conduct.hpp"
#include "common/timeline/matching.hpp"
#include "common/timeline/replay.hpp"
#include "report.hpp"
#include "rule.hpp"

namespace perfhost::advisor {

class Timelines {
 public:
  struct Options {
    double min_share_pct = 2;
    std::vector<std::string> skip;
    std::optional<std::string> step;
    std::optional<std::int64_t> iterations;
  };

  /// Both references must outlive it.
  Timelines(const Options& options, const Reporter& reporter, Report& report);

  /// Reports the findings on its steps.
  void add(const timeline::Recording& recording);
  /// After the last recording of a job.
  void find_straggler();

  /// What the claims' savings take off a step of the device. Nothing without its replay.
  std::optional<double> gain_ms(const Workload& workload, const Claims& claims) const;

  /// See Replay::backlog_ms(). It is 0 without a replay.
  double backlog_ms(const Workload& workload) const;

 private:
  /// A replay takes about 100 bytes for a kernel, so of a large job only some ranks keep theirs.
  static constexpr std::size_t max_replays = 32;

  struct Kept {
    std::string source, scope;
    timeline::Replay replay;
    Interner<double> step_ms_of_kernel = {};
    std::vector<Id> kernel_of_work = {};
    Id job_rank = no_id;
  };

  const Kept* kept_for(const Workload& workload) const;
  void keep(const timeline::Recording& recording, const timeline::Steps& steps,
            timeline::Replay replay, Id job_rank);
  std::optional<double> gain_without_waiting(std::span<const timeline::Meeting> meetings,
                                             Id straggler) const;

  const Options& options_;
  const Reporter& reporter_;
  Report& report_;
  std::optional<timeline::StepPattern> pattern_;
  std::deque<Kept> kept_;
  timeline::Job job_;
  std::vector<timeline::Conduct> conducts_;  // for each of the job's ranks
  Interner<std::string> names_;
};

}  // namespace perfhost::advisor
