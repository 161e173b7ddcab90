// The function per_iteration(): a group's time in one iteration of one rank.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <perfhost/binder.hpp>
#include <set>
#include <string_view>
#include <vector>

#include "accumulator.hpp"
#include "windows.hpp"

namespace perfhost::aggregate {

class PerIteration final : public Accumulator {
 public:
  /// `groups_by_source` if no group mixes sources or ranks, which then need not share a divisor.
  PerIteration(const Binder& binder, bool groups_by_source);

  void grow(std::size_t groups) override { lacks_iterations_.resize(groups); }
  void add(const Column& values, Table table, const Members& members) override;
  /// Before the division by ranks.
  Value result(Group group) const override;
  void save(Group group, StateWriter& state) const override;
  void merge(Group group, StateReader& state) override;

  /// Once all records are in. Notes it if they are of several ranks.
  ValueOf finish(const GroupOrder& layout) const;

 private:
  struct Record {
    std::optional<std::int64_t> rank, iterations, iteration;
    std::optional<double> time_ms, calls;
    std::optional<std::string_view> source, phase;
    void declare(auto& column);
  };

  /// What a total is divided by the number of: a source, or each iteration of a source that
  /// numbers its iterations but does not count them.
  struct Run {
    std::uint64_t source;
    std::int64_t rank, iteration;
    friend auto operator<=>(const Run&, const Run&) = default;
  };

  struct Total {
    double ms = 0;
    std::set<Run> runs;
  };

  Total& total_of(Group group);
  static std::optional<double> divisor_of(const std::set<Run>& runs);

  const Stage& stage_;
  Reader<Record> reader_;
  bool groups_by_source_;
  std::vector<bool> lacks_iterations_;
  std::vector<Total> totals_;  // empty for as long as no record has iterations
  std::set<std::int64_t> ranks_;
};

}  // namespace perfhost::aggregate
