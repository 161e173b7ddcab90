#include "pairing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "common/base/scopes.hpp"
#include "common/base/text.hpp"
#include "common/query/comparison/matching.hpp"
#include "common/query/comparison/pooling.hpp"

namespace perfhost::compare {
namespace {

/// Pairs the items of two lists in rounds.
template <class Item>
class Partners {
 public:
  Partners(const std::vector<Item>& before, const std::vector<Item>& after)
      : before_(before), after_(after), partner_(before.size()), is_taken_(after.size()) {}

  /// Pairs the free items whose key is not empty, and is theirs alone on each side. Gives how many.
  std::size_t pair_by(auto key_of) {
    std::map<std::string, std::pair<std::vector<std::size_t>, std::vector<std::size_t>>> holders;
    for (std::size_t i = 0; i < before_.size(); ++i) holders[key_of(before_[i])].first.push_back(i);
    for (std::size_t i = 0; i < after_.size(); ++i) holders[key_of(after_[i])].second.push_back(i);
    holders.erase("");
    const std::size_t earlier = count_;
    for (const auto& [key, sides] : holders) {
      const auto& [firsts, seconds] = sides;
      if (firsts.size() == 1 && seconds.size() == 1 && !partner_[firsts[0]] &&
          !is_taken_[seconds[0]])
        pair(firsts[0], seconds[0]);
    }
    return count_ - earlier;
  }

  void pair(std::size_t before, std::size_t after) {
    partner_[before] = after;
    is_taken_[after] = true;
    ++count_;
  }

  bool empty() const { return count_ == 0; }

  /// In the order of the first list, then what only the second has. One of the two may be null.
  void for_each(auto visit) const {
    for (std::size_t i = 0; i < before_.size(); ++i)
      visit(&before_[i], partner_[i] ? &after_[*partner_[i]] : nullptr);
    for (std::size_t i = 0; i < after_.size(); ++i) {
      if (!is_taken_[i]) visit(nullptr, &after_[i]);
    }
  }

 private:
  const std::vector<Item>& before_;
  const std::vector<Item>& after_;
  std::vector<std::optional<std::size_t>> partner_;
  std::vector<bool> is_taken_;
  std::size_t count_ = 0;
};

std::string part_key(const Part& part) { return part.first().scope + '\n' + part.first().event; }

std::string shown_name(const Run& run, const std::vector<Run>& all) {
  const bool shares_its_file =
      run.is_stored && std::ranges::count(all, run.source, &Run::source) > 1;
  return shares_its_file ? fmt::format("{} ({})", run.source, run.log) : run.source;
}

/// "a, b and 3 more"
std::string first_few(const auto& processes) {
  std::string names = in_quotes(processes.front().log);
  if (processes.size() > 1) append_item(names, ", ", in_quotes(processes[1].log));
  return processes.size() > 2 ? fmt::format("{} and {} more", names, processes.size() - 2) : names;
}

void pair_most_alike(Partners<Side>& partners, const std::vector<Side>& before,
                     const std::vector<Side>& after) {
  constexpr std::size_t max_tried = 16;
  std::optional<std::pair<std::size_t, std::size_t>> best;
  std::ptrdiff_t best_overlap = -1;
  for (std::size_t i = 0; i < std::min(before.size(), max_tried); ++i) {
    for (std::size_t j = 0; j < std::min(after.size(), max_tried); ++j) {
      const Part& first = *before[i].part;
      const Part& second = *after[j].part;
      if (first.first().event != second.first().event) continue;
      const auto shared = std::ranges::count_if(
          comparison::match_layers({first.all(), second.all()}), &comparison::Match::is_pair);
      if (shared <= best_overlap) continue;
      best_overlap = shared;
      best = {i, j};
    }
  }
  if (best) partners.pair(best->first, best->second);
}

}  // namespace

Pairing::Pairing(const std::vector<Run>& before, const std::vector<Run>& after, bool are_repeats,
                 const Reporter& reporter) {
  const std::vector<Process> first = are_repeats ? pooled(before) : apart(before);
  pair_processes(first, are_repeats ? pooled(after) : apart(after), reporter);
}

std::vector<Pairing::Process> Pairing::apart(const std::vector<Run>& runs) {
  std::vector<Process> processes;
  for (const Run& run : runs) {
    Process& process = processes.emplace_back(Process{run.log, run.rank()});
    for (const Part& part : run.parts) process.parts.push_back({&part, shown_name(run, runs)});
  }
  return processes;
}

std::vector<Pairing::Process> Pairing::pooled(const std::vector<Run>& runs) {
  std::map<std::optional<std::int64_t>, std::vector<const Run*>> by_rank;
  for (const Run& run : runs) by_rank[run.rank()].push_back(&run);
  std::vector<Process> processes;
  for (const auto& [rank, repeats] : by_rank) {
    Process& process =
        processes.emplace_back(Process{rank ? fmt::format("rank {}", *rank) : "no rank", rank});
    const Run* fullest =
        *std::ranges::max_element(repeats, {}, [](const Run* run) { return run->parts.size(); });
    for (const Part& part : fullest->parts) process.parts.push_back(pool_part(repeats, part));
  }
  return processes;
}

Side Pairing::pool_part(const std::vector<const Run*>& runs, const Part& like) {
  std::vector<const Part*> parts;
  std::map<const Part*, const Run*> owners;
  for (const Run* run : runs) {
    const auto found = std::ranges::find(run->parts, part_key(like), part_key);
    if (found == run->parts.end()) continue;
    parts.push_back(&*found);
    owners[&*found] = run;
  }
  comparison::Pooled pooled = comparison::pool(parts);
  if (!pooled.unlike.empty()) {
    throw Error(
        fmt::format("{} has other layers or another iteration than the rest of its side, so they "
                    "are no repeats "
                    "of one program; leave it out, or drop --repeats",
                    in_quotes(owners[pooled.unlike.front()]->log)));
  }
  Side side{&pooled_.emplace_back(std::move(pooled.part)), runs.front()->source};
  if (parts.size() > 1) {
    side.source += runs.front()->source == runs.back()->source
                       ? fmt::format(" ({} runs)", parts.size())
                       : fmt::format(" and {} more", parts.size() - 1);
  }
  for (const Part* cut : pooled.cut) append_item(side.cut_runs, ", ", in_quotes(owners[cut]->log));
  return side;
}

void Pairing::pair_processes(const std::vector<Process>& before, const std::vector<Process>& after,
                             const Reporter& reporter) {
  const auto rank_of = [](const Process& process) {
    return process.rank ? std::to_string(*process.rank) : "";
  };
  Partners partners(before, after);
  if (before.size() == 1 && after.size() == 1) partners.pair(0, 0);
  partners.pair_by([](const Process& process) { return process.log; });
  partners.pair_by([](const Process& process) { return std::string(file_name(process.log)); });
  const std::size_t by_stem = partners.pair_by([&](const Process& process) {
    return fmt::format("{}\n{}", cut(file_name(process.log), '.').before, rank_of(process));
  });
  if (by_stem > 0)
    reporter.note(
        fmt::format("paired {} by the name before the first dot", counted(by_stem, "file")));
  if (const std::size_t by_rank = partners.pair_by(rank_of); by_rank > 0)
    reporter.note(
        fmt::format("paired {} by rank, since the names differ", counted(by_rank, "file")));
  if (partners.empty()) {
    throw Error(fmt::format(
        "no file of the first side ({}) has the name or the rank of one of the second ({}); name "
        "them alike, or give --repeats if each side's files are runs of one program",
        first_few(before), first_few(after)));
  }
  partners.for_each([&](const Process* first, const Process* second) {
    const std::vector<Side> none;
    pair_parts(first != nullptr ? first->parts : none, second != nullptr ? second->parts : none);
  });
}

void Pairing::pair_parts(const std::vector<Side>& before, const std::vector<Side>& after) {
  Partners partners(before, after);
  partners.pair_by([](const Side& side) { return part_key(*side.part); });
  // A process may get another device each time.
  partners.pair_by([](const Side& side) {
    const ScopeParts scope = split_scope(side.part->first().scope);
    return scope.is_device ? fmt::format("{}\n{}", scope.process, side.part->first().event) : "";
  });
  if (partners.empty()) pair_most_alike(partners, before, after);
  partners.for_each([&](const Side* first, const Side* second) {
    pairs_.push_back({first != nullptr ? *first : Side(), second != nullptr ? *second : Side()});
  });
}

}  // namespace perfhost::compare
