// The function heaviest(x): the text that has most of a group's time.
#include <algorithm>
#include <unordered_map>

#include "accumulator.hpp"
#include "common/base/interner.hpp"

namespace perfhost::aggregate {
namespace {

class Heaviest final : public Accumulator {
 public:
  explicit Heaviest(const Times& times) : time_column_(times.time_column()) {}

  void grow(std::size_t /*groups*/) override {}

  void add(const Column& values, Table table, const Members& members) override {
    if (values.is_absent()) return;
    const Batch& batch = members.batch();
    const Cells times = batch[time_column_];
    std::vector<std::pair<Group, double*>> last(table == Table::kernels ? batch.kernels() : 1,
                                                {no_id, nullptr});
    for (const Member& member : members.in(Table::calls)) {
      const std::size_t row = table == Table::kernels ? batch.key(member.row) : member.row;
      if (values.is_null(row) || times.is_null(member.row)) continue;
      auto& [group, ms] = last[table == Table::kernels ? row : 0];
      if (table == Table::calls || group != member.group)
        ms = &time_of(group = member.group, values.text(row));
      *ms += times.real(member.row) * static_cast<double>(member.calls);
    }
  }

  Value result(Group group) const override {
    const auto found = by_group_.find(group);
    if (found == by_group_.end()) return {};
    const Id entry =
        std::ranges::max(found->second, {}, [&](Id each) { return entries_[each].ms; });
    return Value(texts_.key_of(entries_[entry].text));
  }

  void save(Group group, StateWriter& state) const override {
    const auto found = by_group_.find(group);
    if (found == by_group_.end()) return void(state << std::uint64_t{0});
    state << std::uint64_t{found->second.size()};
    for (const Id entry : found->second)
      state << texts_.key_of(entries_[entry].text) << entries_[entry].ms;
  }

  void merge(Group group, StateReader& state) override {
    for (std::uint64_t left = state.word(); left > 0; --left) {
      double& ms = time_of(group, state.text());
      ms += state.real();
    }
  }

 private:
  struct Entry {
    Id text;
    double ms = 0;
  };

  double& time_of(Group group, std::string_view value) {
    const Id text = texts_.intern(value);
    return entries_[entries_.intern({key_bytes(group), key_bytes(text)},
                                    [&] {
                                      by_group_[group].push_back(static_cast<Id>(entries_.size()));
                                      return Entry{text};
                                    })]
        .ms;
  }

  std::size_t time_column_;
  Dictionary texts_;
  Interner<Entry> entries_;  // by group and text
  std::unordered_map<Group, std::vector<Id>> by_group_;
};

}  // namespace

AccumulatorPtr heaviest_text(const Times& times) { return std::make_unique<Heaviest>(times); }

}  // namespace perfhost::aggregate
