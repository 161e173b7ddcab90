#include "tally.hpp"

#include <algorithm>
#include <perfhost/model/operations.hpp>

namespace perfhost::collectives {

using timeline::to_ms;

void Times::add_tables(const Times& other, Id earlier_tables) {
  calls += other.calls;
  timed_calls += other.timed_calls;
  total_ms += other.total_ms;
  if (other.min_ms) min_ms = std::min(min_ms.value_or(*other.min_ms), *other.min_ms);
  max_ms = std::max(max_ms, other.max_ms);
  for (const auto& [rank, count] : other.calls_by_rank)
    calls_by_rank[rank - earlier_tables] += count;
}

Kind kind_of(std::string_view op, std::optional<std::int64_t> message_bytes,
             std::optional<std::int64_t> group_size, std::string_view kernel) {
  return {op, message_bytes, group_size, std::string(op == model::op::communication ? kernel : "")};
}

void Times::add(Id rank, std::int64_t count, std::optional<double> each_ms) {
  constexpr std::int64_t max_count = std::int64_t{1} << 40U;  // keeps the sums from overflowing
  count = std::clamp<std::int64_t>(count, 0, max_count);
  calls += count;
  calls_by_rank[rank] += count;
  if (!each_ms) return;
  timed_calls += count;
  total_ms += *each_ms * static_cast<double>(count);
  min_ms = std::min(min_ms.value_or(*each_ms), *each_ms);
  max_ms = std::max(max_ms.value_or(*each_ms), *each_ms);
}

bool add_job(Tally& tally, const timeline::Job& job, std::span<const timeline::Meeting> meetings) {
  const std::vector<timeline::Rank>& ranks = job.ranks();
  std::vector<std::vector<bool>> is_matched;
  is_matched.reserve(ranks.size());
  for (const timeline::Rank& rank : ranks) is_matched.emplace_back(rank.collectives.size());
  bool has_assumed_group = false;
  for (const timeline::Meeting& meeting : meetings) {
    // The ranks of an all-to-all may send different amounts, and the largest takes longest.
    Kind kind;
    for (const auto& [rank, index] : meeting.arrivals) {
      const timeline::Collective& own = ranks[rank].collectives[index];
      kind = kind_of(own.op, std::max(kind.message_bytes, own.message_bytes),
                     std::max(kind.group_size, own.group_size), job.name(own.name));
    }
    if (!kind.group_size && job.is_complete() && meeting.arrivals.size() == ranks.size()) {
      kind.group_size = ranks.size();
      has_assumed_group = true;
    }
    Times& times = tally[kind];
    for (const auto& [rank, index] : meeting.arrivals) {
      const std::int64_t spent_ns = ranks[rank].collectives[index].run.length_ns();
      is_matched[rank][index] = true;
      times.add(rank, 1, to_ms(spent_ns));
      ++times.matched_calls;
      times.transfer_ms += to_ms(meeting.transfer_ns);
      times.wait_ms += to_ms(spent_ns - meeting.transfer_ns);
    }
  }
  for (Id rank = 0; rank < ranks.size(); ++rank) {
    for (std::size_t index = 0; const timeline::Collective& own : ranks[rank].collectives) {
      if (!is_matched[rank][index++])
        tally[kind_of(own.op, own.message_bytes, own.group_size, job.name(own.name))].add(
            rank, 1, to_ms(own.run.length_ns()));
    }
  }
  return has_assumed_group;
}

}  // namespace perfhost::collectives
