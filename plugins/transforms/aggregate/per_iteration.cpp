#include "per_iteration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <perfhost/hash.hpp>
#include <perfhost/model/step.hpp>

#include "common/base/lenient_reader.hpp"

namespace perfhost::aggregate {
namespace {

constexpr std::int64_t unstated = std::numeric_limits<std::int64_t>::min();

}  // namespace

void PerIteration::Record::declare(auto& column) {
  column("rank", rank);
  column("iterations", iterations);
  column("iteration", iteration);
  column("time_ms", time_ms);
  column("calls", calls);
  column("source", source);
  column("phase", phase);
}

PerIteration::PerIteration(const Binder& binder, bool groups_by_source)
    : stage_(binder.stage()),
      reader_(lenient_reader<Record>(binder)),
      groups_by_source_(groups_by_source) {}

PerIteration::Total& PerIteration::total_of(Group group) {
  if (group >= totals_.size()) totals_.resize(lacks_iterations_.size());
  return totals_[group];
}

void PerIteration::add(const Column& /*values*/, Table /*table*/, const Members& members) {
  const Batch& batch = members.batch();
  const auto is_stated = [&](std::size_t column) { return has_values(batch.column(column)); };
  // Most logs have none of the first three columns, and need no look at each record.
  if (std::ranges::none_of(std::span(reader_.columns()).first(3), is_stated)) {
    const Table table = members.by_kernel() ? Table::kernels : Table::calls;
    for (const Member& member : members.in(table)) lacks_iterations_[member.group] = true;
    return;
  }
  const auto records = reader_.rows(batch);
  for (const Member& member : members.in(Table::calls)) {
    Record record;
    records.read(member.row, record);
    if (record.rank) ranks_.insert(*record.rank);
    if (!record.time_ms) continue;
    const bool is_counted = record.iterations > 0;
    const bool is_outside = model::is_outside_steps(record.phase.value_or(""));
    if (!is_counted && !record.iteration) {
      if (!is_outside) lacks_iterations_[member.group] = true;
      continue;
    }
    Total& total = total_of(member.group);
    total.runs.insert({hash(record.source.value_or("")), record.rank.value_or(unstated),
                       is_counted ? unstated : record.iteration.value_or(0)});
    if (is_outside) continue;
    total.ms += *record.time_ms * static_cast<double>(member.calls) /
                static_cast<double>(is_counted ? record.iterations.value_or(1) : 1);
  }
}

Value PerIteration::result(Group group) const {
  const bool is_known =
      !lacks_iterations_[group] && group < totals_.size() && !totals_[group].runs.empty();
  return is_known ? Value(totals_[group].ms) : Value();
}

void PerIteration::save(Group group, StateWriter& state) const {
  static const Total none;
  const Total& total = group < totals_.size() ? totals_[group] : none;
  state << std::uint64_t{lacks_iterations_[group]} << total.ms << std::uint64_t{total.runs.size()};
  for (const auto& [source, rank, iteration] : total.runs) state << source << rank << iteration;
}

void PerIteration::merge(Group group, StateReader& state) {
  if (state.word() != 0) lacks_iterations_[group] = true;
  const double ms = state.real();
  std::uint64_t runs = state.word();
  if (runs > 0) total_of(group).ms += ms;
  for (; runs > 0; --runs)
    totals_[group].runs.insert({state.word(), state.integer(), state.integer()});
}

// Several sources have a common iteration only as the ranks of one job.
std::optional<double> PerIteration::divisor_of(const std::set<Run>& runs) {
  std::set<std::pair<std::uint64_t, std::int64_t>> processes;
  std::set<std::int64_t> ranks;
  for (const Run& run : runs) {
    processes.emplace(run.source, run.rank);
    ranks.insert(run.rank);
  }
  const bool is_one_job =
      processes.size() == 1 || (ranks.size() == processes.size() && !ranks.contains(unstated));
  return is_one_job && !runs.empty() ? std::optional<double>(runs.size()) : std::nullopt;
}

ValueOf PerIteration::finish(const GroupOrder& layout) const {
  if (ranks_.size() > 1) {
    stage_.note(
        groups_by_source_
            ? "waiting for other ranks counts as communication, so the slowest rank may look "
              "fastest here; `perfhost run ranks` names it"
            : fmt::format("these are {} ranks: totals add them up, and the time per iteration is "
                          "that of one rank; `perfhost run ranks` compares them",
                          ranks_.size()));
  }
  if (totals_.empty()) return [](Group /*group*/) { return Value(); };
  std::vector<std::set<Run>> runs(layout.part_count);
  std::vector<bool> is_mixed(layout.part_count);
  for (Group group = 0; group < layout.parts.size() && !groups_by_source_; ++group) {
    const relational::KeyId part = layout.parts[group];
    if (lacks_iterations_[group]) is_mixed[part] = true;
    if (group < totals_.size())
      runs[part].insert(totals_[group].runs.begin(), totals_[group].runs.end());
  }
  std::vector<std::optional<double>> divisors(layout.part_count);
  for (std::size_t part = 0; part < divisors.size(); ++part) {
    if (!is_mixed[part]) divisors[part] = divisor_of(runs[part]);
  }
  return [this, divisors, &layout](Group group) {
    const Value total = result(group);
    if (total.is_null()) return total;
    const auto divisor =
        groups_by_source_ ? divisor_of(totals_[group].runs) : divisors[layout.parts[group]];
    return divisor ? Value(total.real() / *divisor) : Value();
  };
}

}  // namespace perfhost::aggregate
