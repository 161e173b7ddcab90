#include "times.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace perfhost::aggregate {
namespace {

std::size_t read_as(const Binder& binder, const std::string& name, Type needed) {
  const std::size_t column = binder.read_if_present(name);
  if (column == no_column) return column;
  const Type type = binder.schema()[column].type;
  if (type != needed && type != Type::integer) {
    throw Error(fmt::format("column {} is {}, but must be {}; convert it with derive",
                            in_quotes(name), name_of(type), name_of(needed)));
  }
  return column;
}

std::optional<double> number_at(const Cells& cells, std::size_t row) {
  if (cells.is_null(row)) return std::nullopt;
  return cells.real(row);
}

}  // namespace

Times::Times(const Binder& binder)
    : columns_{.time = read_as(binder, "time_ms", Type::real),
               .calls = read_as(binder, "calls", Type::integer),
               .total = read_as(binder, "total_ms", Type::real),
               .min = read_as(binder, "min_ms", Type::real),
               .max = read_as(binder, "max_ms", Type::real),
               .untimed = read_as(binder, "untimed_calls", Type::integer)} {}

void Times::grow(std::size_t groups) {
  groups_.resize(groups);
  counted_.resize(groups);
  if (has_own_extremes()) extremes_.resize(groups);
}

void Times::add(const Members& members) {
  add_calls_of(members);
  const Batch& batch = members.batch();
  const Column& times = batch.column(columns_.time);
  const bool is_plain =
      columns_.total == no_column && columns_.untimed == no_column && !has_own_extremes();
  if (is_plain && times.is_absent()) return;
  if (is_plain && members.by_kernel() && batch.table(columns_.time) == Table::calls &&
      times.type() == Type::real && !times.has_nulls()) {
    add_plain_times(members);
  } else {
    add_any_times(members);
  }
}

void Times::add_calls_of(const Members& members) {
  const Table table = members.batch().table(columns_.calls);
  const Column& calls = members.batch().column(columns_.calls);
  for (const Member& member : members.in(table)) {
    groups_[member.group].calls += member.calls;
    if (member.calls > 0 || !calls.is_null(member.row)) counted_[member.group] = true;
  }
}

void Times::add_plain_times(const Members& members) {
  struct Target {
    Totals* totals;
    double calls;  // of one record
  };
  const Batch& batch = members.batch();
  std::vector<Target> targets(batch.kernels());
  for (const Member& kernel : members.in(Table::kernels)) {
    const std::int64_t calls = kernel.calls / kernel.records;
    targets[kernel.row] = {&groups_[kernel.group], static_cast<double>(calls)};
    groups_[kernel.group].timed_calls += kernel.calls;
  }
  const auto* time = batch.column(columns_.time).values<double>();
  for (const std::int32_t key : batch.keys().span()) {
    const auto [totals, calls] = targets[key];
    const double time_ms = *time++;
    totals->total_ms += time_ms * calls;
    totals->times.include(time_ms, time_ms);
  }
}

void Times::add_any_times(const Members& members) {
  const Batch& batch = members.batch();
  const Cells times = batch[columns_.time];
  const Cells given_totals = batch[columns_.total];
  const Cells minima = batch[columns_.min];
  const Cells maxima = batch[columns_.max];
  const Cells untimed = batch[columns_.untimed];
  for (const auto& [group, row, records, calls] : members.in(Table::calls)) {
    const std::int64_t timed_calls =
        calls -
        (untimed.is_null(row) ? 0 : std::clamp<std::int64_t>(untimed.integer(row), 0, calls));
    const auto given_total = number_at(given_totals, row);
    auto time = number_at(times, row);
    if (!time && given_total && timed_calls > 0)
      time = *given_total / static_cast<double>(timed_calls);

    if (has_own_extremes()) {
      const Range none;
      extremes_[group].include(number_at(minima, row).value_or(time.value_or(none.low)),
                               number_at(maxima, row).value_or(time.value_or(none.high)));
    }
    if (!time) continue;
    // A total that comes with the record is the more exact, unless time or calls changed since.
    const double total = *time * static_cast<double>(timed_calls);
    const bool is_current =
        given_total && std::fabs(*given_total - total) <= std::fabs(total) * 1e-14;
    groups_[group].total_ms += is_current ? *given_total : total;
    groups_[group].timed_calls += timed_calls;
    groups_[group].times.include(*time, *time);
  }
}

void Times::save(Group group, StateWriter& state) const {
  const Totals& totals = groups_[group];
  state << std::uint64_t{counted_[group]} << totals.calls << totals.timed_calls << totals.total_ms
        << totals.times.low << totals.times.high << extremes(group).low << extremes(group).high;
}

void Times::merge(Group group, StateReader& state, std::int64_t& total_calls) {
  const auto read_range = [&] { return Range{state.real(), state.real()}; };
  Totals& totals = groups_[group];
  if (state.word() != 0) counted_[group] = true;
  const std::int64_t calls = state.integer();
  total_calls = add_calls(total_calls, calls);
  totals.calls += calls;
  totals.timed_calls = add_calls(totals.timed_calls, state.integer());
  totals.total_ms += state.real();
  const Range times = read_range();
  totals.times.include(times.low, times.high);
  const Range extremes = read_range();
  if (has_own_extremes()) extremes_[group].include(extremes.low, extremes.high);
}

Value Times::calls(Group group) const {
  return counted_[group] ? Value(groups_[group].calls) : Value();
}

Value Times::untimed_calls(Group group) const {
  return counted_[group] ? Value(groups_[group].calls - groups_[group].timed_calls) : Value();
}

std::int64_t Times::untimed_among_timed() const {
  std::int64_t untimed = 0;
  for (const Totals& totals : groups_) {
    if (totals.timed_calls > 0) untimed += totals.calls - totals.timed_calls;
  }
  return untimed;
}

Value Times::time_ms(Group group) const {
  const Totals& totals = groups_[group];
  if (totals.times.low == totals.times.high) return Value(totals.times.low);
  if (totals.timed_calls == 0 || totals.times.is_empty()) return {};
  const double mean = totals.total_ms / static_cast<double>(totals.timed_calls);
  return Value(std::clamp(mean, totals.times.low, totals.times.high));
}

Value Times::total_ms(Group group) const {
  const Totals& totals = groups_[group];
  return counted_[group] && !totals.times.is_empty() ? Value(totals.total_ms) : Value();
}

Value Times::min_ms(Group group) const {
  return extremes(group).low == Range().low ? Value() : Value(extremes(group).low);
}

Value Times::max_ms(Group group) const {
  return extremes(group).high == Range().high ? Value() : Value(extremes(group).high);
}

}  // namespace perfhost::aggregate
