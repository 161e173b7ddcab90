// The ranks of one job, each reduced to its collectives.
#pragma once

#include <cstdint>
#include <optional>
#include <perfhost/reporter.hpp>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "common/base/interner.hpp"
#include "common/base/state.hpp"
#include "common/timeline/recording.hpp"
#include "common/timeline/steps.hpp"

namespace perfhost::timeline {

struct ProcessGroup {
  std::string name;   ///< empty if the log has none
  std::string ranks;  ///< as the log lists them

  static auto members(auto& self) { return std::tie(self.name, self.ranks); }
};

/// One rank's part in a collective.
struct Collective {
  Interval run;
  std::string_view op;
  std::optional<std::int64_t> message_bytes, group_size;
  Id group = 0;  ///< among the job's
  Id track = 0;
  Id name = 0;  ///< among the job's
  /// It was launched within a step, or if there are none within the recording. Other ranks may have
  /// recorded more or fewer of the rest.
  bool is_comparable = false;
  /// By its kind or, as in a replayed graph, by the name of its kernel.
  bool makes_ranks_meet = false;
  Id work = 0;  ///< among its recording's

  /// All but `op`.
  static auto members(auto& self) {
    return std::tie(self.run.start_ns, self.run.end_ns, self.message_bytes, self.group_size,
                    self.group, self.track, self.name, self.is_comparable, self.makes_ranks_meet,
                    self.work);
  }
};

struct Rank {
  std::string source;
  std::string scope;
  std::optional<std::int64_t> number;
  std::optional<std::int64_t> world_size;
  std::vector<Collective> collectives;  ///< by their starts
  std::size_t steps = 0;
  std::optional<std::int64_t> first_step;  ///< its number, if the marks have numbers

  /// For messages, once it has a number: "rank 3".
  std::string name() const;

  static auto members(auto& self) {
    return std::tie(self.source, self.scope, self.number, self.world_size, self.collectives,
                    self.steps, self.first_step);
  }
};

/// The kind of a record of communication, as a value of `op`.
std::string_view collective_op(const SpanFacts& facts);

/// The kind of collective of that name, as text that lasts. Throws if there is none.
std::string_view load_collective_op(StateReader& state);

class Job {
 public:
  /// Adds a rank for each device that communicates, or else for the busiest, and gives those
  /// devices. There is none if the recording has no work.
  std::vector<const Device*> add(const Recording& recording, const Steps& steps);

  void save_to(StateWriter& state) const;
  /// Adds the ranks of a job that was saved.
  void merge(StateReader& state);

  /// Gives every rank a number, and names those that are missing. Throws if two have the same.
  void number_ranks(const Reporter& reporter);

  /// In the order added.
  const std::vector<Rank>& ranks() const { return ranks_; }
  const ProcessGroup& group(Id id) const { return groups_[id]; }
  const std::string& name(Id id) const { return names_[id]; }
  /// Whether the logs state the size of the job, and none of its ranks is missing.
  bool is_complete() const { return ranks_.front().world_size == std::ssize(ranks_); }

 private:
  void invent_numbers(const Reporter& reporter);

  std::vector<Rank> ranks_;
  Interner<ProcessGroup> groups_;
  Interner<std::string> names_;
};

}  // namespace perfhost::timeline
