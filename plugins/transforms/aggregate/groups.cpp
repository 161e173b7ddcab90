#include "groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <perfhost/hash.hpp>
#include <unordered_map>

#include "common/query/relational/names.hpp"

namespace perfhost::aggregate {

Groups::Groups(const Binder& binder, const std::vector<std::string>& by) : times_(binder) {
  const relational::InputColumns input(binder);
  std::vector<std::string> names = by;
  names.insert(names.end(), {"scope?", "event?"});
  key_columns_ = input.read_keys(names, "by");
  for (const relational::KeyColumn& column : key_columns_) {
    const Field& key = input[column.column];
    if (key.name == "scope" || key.name == "event") part_columns_.push_back(column);
    if (key.fold != Fold::sum) continue;
    binder.stage().warn(
        fmt::format("{} is a key, so it is not added up, and later totals of it are too small; "
                    "group by a copy made with derive and fold = \"same\"",
                    in_quotes(key.name)));
  }
  for (const std::string& name : by) key_meaning_ += name + '\n';
}

void Groups::activate_all() {
  for (Measure& measure : measures_) measure.is_active = true;
}

relational::KeyIds Groups::resolve(const Batch& batch) {
  relational::KeyIds groups = index_.add(batch, key_columns_);
  note_parts(batch, groups);
  times_.grow(size());
  for (const Measure& measure : measures_) {
    if (measure.is_active) measure.accumulator->grow(size());
  }
  return groups;
}

void Groups::note_parts(const Batch& batch, const relational::KeyIds& groups) {
  Id last = no_id;
  std::size_t last_row = 0;
  for (std::size_t row = 0; parts_.size() < size(); ++row) {
    if (groups.of_record(batch, row) != parts_.size()) continue;
    const bool is_same = last != no_id && std::ranges::all_of(part_columns_, [&](const auto& key) {
                           return batch[key.column].value(row) == batch[key.column].value(last_row);
                         });
    if (!is_same) last = part_index_.intern(relational::digest_of(batch, row, part_columns_));
    last_row = row;
    parts_.push_back(last);
  }
}

void Groups::add(const Batch& records) {
  const Members members(records, resolve(records), times_.calls_column(), total_calls_);
  times_.add(members);
  for (const auto& [meaning, accumulator, column, argument, is_active] : measures_) {
    if (!is_active) continue;
    if (argument) {
      const auto values = argument->evaluate_stored(records.select(argument->reads()));
      accumulator->add(values.column, values.table, members);
    } else {
      accumulator->add(records.column(column), records.table(column), members);
    }
  }
}

// Each measure's state follows a hash of its meaning, since partials of different formats have
// different columns.
std::string Groups::state(Group group) const {
  StateWriter state;
  times_.save(group, state << hash(key_meaning_));
  for (const Measure& measure : measures_) {
    measure.accumulator->save(group, state << hash(measure.meaning));
  }
  return state.text();
}

void Groups::merge(const Batch& partials, std::size_t state_column) {
  std::unordered_map<std::uint64_t, std::size_t> measure_of;
  for (std::size_t i = 0; i < measures_.size(); ++i) measure_of[hash(measures_[i].meaning)] = i;

  const relational::KeyIds groups = resolve(partials);
  const Cells states = partials[state_column];
  for (std::size_t row = 0; row < partials.rows(); ++row) {
    const Group group = groups.of_record(partials, row);
    StateReader state(states.value(row).text());
    StateReader::require(state.word() == hash(key_meaning_));
    times_.merge(group, state, total_calls_);
    std::vector<bool> merged(measures_.size());
    while (!state.at_end()) {
      const auto found = measure_of.find(state.word());
      StateReader::require(found != measure_of.end());
      measures_[found->second].accumulator->merge(group, state);
      merged[found->second] = true;
    }
    for (std::size_t i = 0; i < measures_.size(); ++i) {
      if (merged[i]) continue;
      StateReader::require(!measures_[i].argument);
      measures_[i].accumulator->merge_nulls(group);
    }
  }
}

}  // namespace perfhost::aggregate
