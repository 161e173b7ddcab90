// One statistic of one column, for every group.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <perfhost/column.hpp>

#include "common/base/state.hpp"
#include "members.hpp"
#include "times.hpp"

namespace perfhost::aggregate {

/// A result must not depend on where batches end, or on which table holds the column. So an
/// accumulator either goes record by record, or does arithmetic in which order has no effect.
class Accumulator {
 public:
  Accumulator() = default;
  Accumulator(const Accumulator&) = delete;
  Accumulator& operator=(const Accumulator&) = delete;
  virtual ~Accumulator() = default;

  virtual void grow(std::size_t groups) = 0;
  /// `values` has the rows of `table`.
  virtual void add(const Column& values, Table table, const Members& members) = 0;
  /// Text is valid as long as the accumulator is left unchanged.
  virtual Value result(Group group) const = 0;

  virtual void save(Group group, StateWriter& state) const = 0;
  virtual void merge(Group group, StateReader& state) = 0;
  /// Merges a partial whose input lacked the column.
  virtual void merge_nulls(Group /*group*/) {}
};

using AccumulatorPtr = std::unique_ptr<Accumulator>;

// ---- choices.cpp: one of the values.

enum class Choice : std::uint8_t { same, first, last, min, max };
AccumulatorPtr choice_of(Choice choice, Type type);

// ---- sums.cpp

/// Records whose value is not null.
AccumulatorPtr count_of_values();
/// A float for floats, else an int.
AccumulatorPtr sum_of(Type type);
/// Over the calls whose value is known.
AccumulatorPtr mean_of_known();
/// Over all calls, so that the result times the calls is the total of what is known.
AccumulatorPtr mean_per_call(const Times& times);
/// Weighted by the time of the calls.
AccumulatorPtr mean_over_time(const Times& times);

// ---- heaviest.cpp

/// Of texts that have equal times, the first.
AccumulatorPtr heaviest_text(const Times& times);

// ---- spread.cpp: both weighted by calls.

AccumulatorPtr standard_deviation();
/// `fraction` is from 0 to 1.
AccumulatorPtr quantile(double fraction);

}  // namespace perfhost::aggregate
