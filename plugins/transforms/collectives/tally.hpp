// Adds up a job's collectives by kind, size and group.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "common/timeline/matching.hpp"

namespace perfhost::collectives {

struct Kind {
  std::string_view op;
  std::optional<std::int64_t> message_bytes, group_size;
  std::string kernel;  ///< only where the `op` is unknown

  friend auto operator<=>(const Kind&, const Kind&) = default;
};

struct Times {
  std::int64_t calls = 0;  ///< of all ranks
  std::int64_t timed_calls = 0;
  double total_ms = 0;
  std::optional<double> min_ms, max_ms;
  std::int64_t matched_calls = 0;
  double transfer_ms = 0;  ///< of the matched calls
  double wait_ms = 0;
  std::map<Id, std::int64_t> calls_by_rank;

  void add(Id rank, std::int64_t count, std::optional<double> each_ms);
  /// Adds the times of logs without spans, whose numbers as ranks go down by `earlier_tables`.
  void add_tables(const Times& other, Id earlier_tables);

  /// Those that a log without spans gives.
  static auto members(auto& self) {
    return std::tie(self.calls, self.timed_calls, self.total_ms, self.min_ms, self.max_ms,
                    self.calls_by_rank);
  }
};

Kind kind_of(std::string_view op, std::optional<std::int64_t> message_bytes,
             std::optional<std::int64_t> group_size, std::string_view kernel);

using Tally = std::map<Kind, Times>;

/// Where the logs name no group but all ranks of the job meet, the group is taken to be the job.
/// Gives whether that happened.
bool add_job(Tally& tally, const timeline::Job& job, std::span<const timeline::Meeting> meetings);

}  // namespace perfhost::collectives
