#include "common/timeline/matching.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <perfhost/model/collectives.hpp>
#include <perfhost/number.hpp>
#include <set>

#include "common/base/scopes.hpp"
#include "common/base/text.hpp"

namespace perfhost::timeline {
namespace {

/// For each rank that has any, its collectives in one group.
using Sequences = std::map<Id, std::vector<Id>>;

std::string describe(const Collective& collective) {
  if (!collective.message_bytes) return std::string(collective.op);
  return fmt::format("{} of {} bytes", collective.op, *collective.message_bytes);
}

/// The ranks of an all-to-all may send different amounts.
bool are_alike(const Collective& a, const Collective& b) {
  return a.op == b.op && (a.op == model::op::all_to_all || !a.message_bytes || !b.message_bytes ||
                          a.message_bytes == b.message_bytes);
}

void check_steps(const std::vector<Rank>& ranks) {
  const Rank& first = ranks.front();
  for (const Rank& rank : ranks) {
    if (rank.steps != first.steps) {
      throw Mismatch(fmt::format("{} has {} and {} has {}", first.name(),
                                 counted(first.steps, "step"), rank.name(), rank.steps));
    }
    if (rank.first_step && first.first_step && rank.first_step != first.first_step) {
      throw Mismatch(fmt::format("{} begins at step {} and {} at step {}", first.name(),
                                 *first.first_step, rank.name(), *rank.first_step));
    }
  }
}

class GroupMatcher {
 public:
  GroupMatcher(const Job& job, Id group, const Sequences& sequences)
      : ranks_(job.ranks()),
        group_(job.group(group)),
        sequences_(sequences),
        place_(group_.name.empty() ? "" : " in group " + in_quotes(group_.name)) {}

  void match(std::vector<Meeting>& meetings) const {
    check_members();
    check_sequences();
    if (sequences_.size() < 2) return;
    if (group_.name.empty()) check_one_stream();
    for (std::size_t position = 0; position < sequences_.begin()->second.size(); ++position) {
      Meeting& meeting = meetings.emplace_back(Meeting{.transfer_ns = 2 * max_time_ns});
      for (const auto& [rank, sequence] : sequences_) {
        meeting.arrivals.push_back({rank, sequence[position]});
        const std::int64_t spent_ns = at(rank, position).run.length_ns();
        if (spent_ns >= meeting.transfer_ns) continue;
        meeting.transfer_ns = spent_ns;
        meeting.last = rank;
      }
    }
  }

 private:
  const Collective& at(Id rank, std::size_t position) const {
    return ranks_[rank].collectives[sequences_.at(rank)[position]];
  }

  /// The ranks that the log lists for the group. PyTorch shortens a long list.
  std::set<std::int64_t> listed_ranks() const {
    std::set<std::int64_t> listed;
    for (std::string_view rest = group_.ranks; !rest.empty();) {
      consume_while(rest, [](char c) { return !is_digit(c); });
      if (const auto number = to_int(consume_while(rest, is_digit))) listed.insert(*number);
    }
    return listed;
  }

  void check_members() const {
    const Id first = sequences_.begin()->first;
    const auto size = at(first, 0).group_size;
    if (size && *size < std::ssize(sequences_)) {
      throw Mismatch(
          fmt::format("{} have collectives{} for groups of {}, and the log does not say "
                      "which belong together",
                      counted(sequences_.size(), "rank"), place_, *size));
    }
    const bool is_everyone = size ? size == ranks_[first].world_size : group_.name.empty();
    const std::set<std::int64_t> listed = listed_ranks();
    for (Id rank = 0; rank < ranks_.size(); ++rank) {
      if (sequences_.contains(rank) ||
          (!is_everyone && !listed.contains(ranks_[rank].number.value_or(0))))
        continue;
      throw Mismatch(fmt::format("{} has {}{} and {} has none", ranks_[first].name(),
                                 counted(sequences_.at(first).size(), "collective"), place_,
                                 ranks_[rank].name()));
    }
  }

  void check_sequences() const {
    const auto& [first, expected] = *sequences_.begin();
    for (const auto& [rank, sequence] : sequences_) {
      if (sequence.size() != expected.size()) {
        throw Mismatch(fmt::format("{} has {}{} and {} has {}", ranks_[first].name(),
                                   counted(expected.size(), "collective"), place_,
                                   ranks_[rank].name(), sequence.size()));
      }
      for (std::size_t position = 0; position < sequence.size(); ++position) {
        if (are_alike(at(first, position), at(rank, position))) continue;
        throw Mismatch(fmt::format("collective {}{} is {} on {}, but {} on {}", position + 1,
                                   place_, describe(at(first, position)), ranks_[first].name(),
                                   describe(at(rank, position)), ranks_[rank].name()));
      }
    }
  }

  /// Each group has a stream of its own, so several streams may be several groups.
  void check_one_stream() const {
    for (const auto& [rank, sequence] : sequences_) {
      std::set<Id> tracks;
      for (const Id index : sequence) tracks.insert(ranks_[rank].collectives[index].track);
      if (tracks.size() == 1 || !split_scope(ranks_[rank].scope).is_device) continue;
      throw Mismatch(
          fmt::format("{} runs collectives on {} streams, and the log does not name their groups",
                      ranks_[rank].name(), tracks.size()));
    }
  }

  const std::vector<Rank>& ranks_;
  const ProcessGroup& group_;
  const Sequences& sequences_;
  std::string place_;
};

}  // namespace

std::vector<Meeting> match_collectives(const Job& job) {
  check_steps(job.ranks());
  std::map<Id, Sequences> groups;
  for (Id rank = 0; rank < job.ranks().size(); ++rank) {
    for (Id index = 0; const Collective& collective : job.ranks()[rank].collectives) {
      if (collective.is_comparable && collective.makes_ranks_meet)
        groups[collective.group][rank].push_back(index);
      ++index;
    }
  }
  std::vector<Meeting> meetings;
  for (const auto& [group, sequences] : groups) GroupMatcher(job, group, sequences).match(meetings);
  return meetings;
}

}  // namespace perfhost::timeline
