#include "report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "common/base/interner.hpp"
#include "common/base/scopes.hpp"

namespace perfhost::advisor {
namespace {

/// The one with most at stake stands for all. A job gains only what each of its ranks does.
Entry merged(const std::vector<Entry>& alike, std::size_t job_size, bool has_straggler) {
  Entry entry = *std::ranges::max_element(alike, {}, &Entry::ms_at_stake);
  if (entry.kind == Entry::Kind::straggler) return entry;
  std::set<std::optional<std::int64_t>> ranks;
  for (const Entry& each : alike) {
    ranks.insert(each.rank);
    if (each.step_gain_ms)
      entry.step_gain_ms =
          std::min(*each.step_gain_ms, entry.step_gain_ms.value_or(*each.step_gain_ms));
  }
  if (has_straggler || ranks.size() < job_size) entry.step_gain_ms.reset();
  const std::int64_t rank = entry.rank.value_or(0);
  entry.evidence.insert(
      0, ranks.size() == 1
             ? fmt::format("On rank {} alone. ", rank)
             : fmt::format("On {} {} ranks; this is rank {}. ",
                           ranks.size() == job_size ? "all" : fmt::format("{} of", ranks.size()),
                           job_size, rank));
  return entry;
}

}  // namespace

void Report::add_part(const std::string& source, std::string_view scope,
                      std::optional<std::int64_t> rank, bool has_layers) {
  processes_
      .try_emplace({source, std::string(split_scope(scope).process)},
                   Process{processes_.size(), rank})
      .first->second.has_layers |= has_layers;
}

bool Report::is_of_job() const {
  std::set<std::int64_t> ranks;
  for (const auto& [name, process] : processes_) {
    if (process.rank) ranks.insert(*process.rank);
  }
  return ranks.size() > 1 && ranks.size() == processes_.size();
}

bool Report::has(std::string_view rule, const std::string& source) const {
  return std::ranges::any_of(
      entries_, [&](const Entry& entry) { return entry.rule == rule && entry.source == source; });
}

void Report::merge_ranks() {
  const bool has_straggler = std::ranges::count(entries_, Entry::Kind::straggler, &Entry::kind) > 0;
  Interner<std::vector<Entry>> by_rule;
  for (Entry& entry : std::exchange(entries_, {})) {
    const Id id = by_rule.intern({entry.rule, split_scope(entry.scope).is_host ? "host" : ""},
                                 [] { return std::vector<Entry>(); });
    by_rule[id].push_back(std::move(entry));
  }
  // The layers of a large job are examined on some of its ranks alone.
  const auto examined = static_cast<std::size_t>(
      std::ranges::count_if(processes_, [](const auto& each) { return each.second.has_layers; }));
  for (const std::vector<Entry>& alike : by_rule) {
    const bool is_of_steps = alike.front().kind == Entry::Kind::step;
    entries_.push_back(merged(alike, is_of_steps ? processes_.size() : examined, has_straggler));
  }
}

std::vector<Entry> Report::in_order() && {
  const bool is_job = is_of_job();
  if (is_job) merge_ranks();
  const auto place_of = [&](const Entry& entry) {
    return is_job
               ? 0
               : processes_.at({entry.source, std::string(split_scope(entry.scope).process)}).place;
  };
  std::ranges::stable_sort(entries_, {}, [&](const Entry& entry) {
    const bool is_caveat = entry.kind == Entry::Kind::caveat;
    return std::tuple(place_of(entry), std::min(entry.kind, Entry::Kind::step),
                      is_caveat ? 0 : -entry.step_gain_ms.value_or(-1),
                      is_caveat ? 0 : -entry.ms_at_stake.value_or(0));
  });
  // That kernels cannot be rated limits only the findings on layers, so it follows those on the
  // step.
  for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
    if (entry->rule != "unrated_majority") continue;
    const auto layers = std::find_if(entry + 1, entries_.end(), [&](const Entry& later) {
      return later.kind == Entry::Kind::layers || place_of(later) != place_of(*entry);
    });
    entry = std::rotate(entry, entry + 1, layers);
  }
  return std::move(entries_);
}

}  // namespace perfhost::advisor
