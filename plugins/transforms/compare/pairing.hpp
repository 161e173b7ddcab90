// Decides which files and scopes of the two sides correspond.
#pragma once

#include <deque>
#include <perfhost/reporter.hpp>
#include <string>
#include <vector>

#include "common/base/files.hpp"
#include "common/query/comparison/runs.hpp"

namespace perfhost::compare {

using comparison::Part;
using comparison::Run;

struct Side {
  const Part* part = nullptr;  ///< null if this side lacks it
  std::string source;          ///< its file, or the files of its runs
  std::string cut_runs;        ///< of repeats, those that stopped early
};

struct PartPair {
  Side before;
  Side after;

  bool is_pair() const { return before.part != nullptr && after.part != nullptr; }
  const Side& either() const { return after.part != nullptr ? after : before; }
};

/// The runs must outlive it.
class Pairing {
 public:
  /// With `are_repeats`, a side's files of one rank are runs of one program. Throws if no file of
  /// one side can be told to belong to one of the other.
  Pairing(const std::vector<Run>& before, const std::vector<Run>& after, bool are_repeats,
          const Reporter& reporter);

  const std::vector<PartPair>& pairs() const { return pairs_; }

 private:
  /// What stands for one process on one side.
  struct Process {
    std::string log;
    std::optional<std::int64_t> rank;
    std::vector<Side> parts;
  };

  static std::vector<Process> apart(const std::vector<Run>& runs);
  std::vector<Process> pooled(const std::vector<Run>& runs);
  Side pool_part(const std::vector<const Run*>& runs, const Part& like);
  void pair_processes(const std::vector<Process>& before, const std::vector<Process>& after,
                      const Reporter& reporter);
  void pair_parts(const std::vector<Side>& before, const std::vector<Side>& after);

  std::deque<Part> pooled_;
  std::vector<PartPair> pairs_;
};

}  // namespace perfhost::compare
