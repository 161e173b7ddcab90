#include "common/timeline/job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <perfhost/model/collectives.hpp>
#include <perfhost/number.hpp>
#include <set>

#include "common/base/scopes.hpp"
#include "common/base/text.hpp"
#include "common/timeline/recording_steps.hpp"

namespace perfhost::timeline {
namespace {

/// The number after the last `rank` in a path or scope, as in `traces/rank-3.json`.
std::optional<std::int64_t> rank_in(std::string_view text) {
  const std::string lower = to_lower(text);
  const std::size_t at = lower.rfind("rank");
  if (at == std::string::npos) return std::nullopt;
  std::string_view rest = std::string_view(lower).substr(at + 4);
  consume_while(rest, [](char c) { return contains("-_= ", {&c, 1}); });
  return to_int(consume_while(rest, is_digit));
}

/// The numbers below `end` that are not among those present, as "2, 5-7"; and how many they are.
std::pair<std::string, std::int64_t> absent_from(const std::map<std::int64_t, const Rank*>& present,
                                                 std::int64_t end) {
  constexpr std::size_t max_runs = 8;
  std::vector<std::string> runs;
  std::int64_t count = 0;
  std::int64_t next = 0;
  const auto add_run_before = [&](std::int64_t number) {
    if (number <= next) return;
    count += number - next;
    runs.push_back(number - next == 1 ? fmt::format("{}", next)
                                      : fmt::format("{}-{}", next, number - 1));
  };
  for (const auto& [number, rank] : present) {
    if (number < 0 || number >= end) continue;
    add_run_before(number);
    next = number + 1;
  }
  add_run_before(end);
  if (runs.size() > max_runs) {
    runs.resize(max_runs);
    runs.emplace_back("...");
  }
  return {join(runs), count};
}

}  // namespace

std::string Rank::name() const { return fmt::format("rank {}", number.value_or(0)); }

std::string_view collective_op(const SpanFacts& facts) {
  const model::Operation* known = model::find_operation(facts.op);
  if (known != nullptr && known->category == model::Category::communication) return known->name;
  // A kernel's name is no evidence: NCCL runs a group of collectives under the name of one.
  return model::collective_named(facts.op.empty() ? facts.label() : facts.op);
}

std::vector<const Device*> Job::add(const Recording& recording, const Steps& steps) {
  const auto communicates = [&](Id work) {
    return recording.facts_of(recording.work[work]).activity == Activity::communication;
  };
  std::vector<const Device*> devices;
  for (const Device& device : recording.devices) {
    if (std::ranges::any_of(device.work, communicates)) devices.push_back(&device);
  }
  if (devices.empty() && !recording.devices.empty()) {
    devices.push_back(&*std::ranges::max_element(
        recording.devices, {}, [](const Device& device) { return device.work.size(); }));
  }
  const bool has_launches =
      std::ranges::any_of(recording.work, [](const Event& work) { return work.cause != no_id; });
  for (const Device* device : devices) {
    Rank& rank = ranks_.emplace_back(Rank{recording.source, device->scope});
    if (devices.size() == 1) {
      rank.number = recording.rank;
      rank.world_size = recording.world_size;
    }
    rank.steps = steps.all().size();
    if (!steps.empty()) rank.first_step = number_of(steps.all().front());
    for (const Id index : device->work) {
      if (!communicates(index)) continue;
      const Event& work = recording.work[index];
      const SpanFacts& facts = recording.facts_of(work);
      const Id group = groups_.intern({facts.process_group, facts.group_ranks}, [&] {
        return ProcessGroup{facts.process_group, facts.group_ranks};
      });
      const std::string_view op = collective_op(facts);
      const std::string& kernel = facts.impl.empty() ? facts.label() : facts.impl;
      rank.collectives.push_back(
          {work.interval, op, facts.message_bytes, facts.group_size, group, work.track,
           names_.intern(kernel),
           steps.empty() ? work.cause != no_id || !has_launches : steps.of_work(index) >= 0,
           model::makes_ranks_meet(op == model::op::communication ? model::collective_named(kernel)
                                                                  : op),
           index});
    }
  }
  return devices;
}

std::string_view load_collective_op(StateReader& state) {
  const model::Operation* const known = model::find_operation(state.text());
  StateReader::require(known != nullptr);
  return known->name;
}

void Job::save_to(StateWriter& state) const {
  save(state, std::tie(groups_, names_, ranks_));
  for (const Rank& rank : ranks_) {
    for (const Collective& collective : rank.collectives) state << collective.op;
  }
}

void Job::merge(StateReader& state) {
  const auto groups = loaded<std::vector<ProcessGroup>>(state);
  const auto names = loaded<std::vector<std::string>>(state);
  for (Rank& rank : loaded<std::vector<Rank>>(state)) {
    for (Collective& collective : rank.collectives) {
      const ProcessGroup& group = groups.at(collective.group);
      collective.group = groups_.intern({group.name, group.ranks}, [&] { return group; });
      collective.name = names_.intern(names.at(collective.name));
      collective.op = load_collective_op(state);
    }
    ranks_.push_back(std::move(rank));
  }
}

void Job::number_ranks(const Reporter& reporter) {
  if (!std::ranges::all_of(ranks_, [](const Rank& rank) { return rank.number.has_value(); }))
    invent_numbers(reporter);
  std::map<std::int64_t, const Rank*> present;
  for (const Rank& rank : ranks_) {
    const auto [entry, is_new] = present.emplace(rank.number.value_or(0), &rank);
    if (!is_new) {
      throw Error(fmt::format("{} is repeated, in {} and in {}; give one trace of each rank",
                              rank.name(), printable(entry->second->source),
                              printable(rank.source)));
    }
    const Rank& first = ranks_.front();
    if (rank.world_size && first.world_size && rank.world_size != first.world_size) {
      throw Error(
          fmt::format("{} is of a job of {} and {} of a job of {}; give the traces of one job",
                      printable(first.source), counted(*first.world_size, "rank"),
                      printable(rank.source), *rank.world_size));
    }
  }
  const auto [numbers, count] =
      absent_from(present, ranks_.front().world_size.value_or(present.rbegin()->first));
  if (count == 0) return;
  reporter.warn(fmt::format("{} {} {} missing, so waiting for {} counts as transfer",
                            count == 1 ? "rank" : "ranks", numbers, count == 1 ? "is" : "are",
                            count == 1 ? "it" : "them"));
}

void Job::invent_numbers(const Reporter& reporter) {
  std::vector<std::optional<std::int64_t>> numbers;
  numbers.reserve(ranks_.size());
  for (const Rank& rank : ranks_) {
    numbers.push_back(rank.number ? rank.number : rank_in(part_name(rank.source, rank.scope)));
  }
  const std::set distinct(numbers.begin(), numbers.end());
  const bool are_named = distinct.size() == ranks_.size() && !distinct.contains(std::nullopt);
  for (std::size_t index = 0; index < ranks_.size(); ++index) {
    ranks_[index].number = are_named ? numbers[index] : static_cast<std::int64_t>(index);
  }
  if (ranks_.size() == 1) return;
  reporter.note(are_named ? "where a log does not state its rank, that is taken from its name"
                          : "not every device's rank is stated, so they are numbered as read");
}

}  // namespace perfhost::timeline
