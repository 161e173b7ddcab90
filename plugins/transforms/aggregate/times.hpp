// The calls and times of every group: the part of an aggregate that runs for each record.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <perfhost/binder.hpp>
#include <vector>

#include "common/base/state.hpp"
#include "members.hpp"

namespace perfhost::aggregate {

class Times {
 public:
  explicit Times(const Binder& binder);

  std::size_t calls_column() const { return columns_.calls; }
  std::size_t time_column() const { return columns_.time; }

  void grow(std::size_t groups);
  /// Times are added in the order of the records, so no sum depends on where batches end.
  void add(const Members& members);
  void save(Group group, StateWriter& state) const;
  void merge(Group group, StateReader& state, std::int64_t& total_calls);

  /// The calls, with 0 for unknown.
  std::int64_t weight(Group group) const { return groups_[group].calls; }

  // The output columns of these names.
  Value calls(Group group) const;
  Value untimed_calls(Group group) const;
  /// Of all groups in which other calls do have a time.
  std::int64_t untimed_among_timed() const;
  Value time_ms(Group group) const;
  Value total_ms(Group group) const;
  Value min_ms(Group group) const;
  Value max_ms(Group group) const;

 private:
  struct Range {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();

    bool is_empty() const { return low > high; }
    void include(double from, double to) {
      low = from < low ? from : low;
      high = to > high ? to : high;
    }
  };

  struct Totals {
    double total_ms = 0;
    Range times;  // of time_ms
    std::int64_t calls = 0;
    std::int64_t timed_calls = 0;
  };

  /// All but the first two come from an earlier aggregate.
  struct Columns {
    std::size_t time, calls, total, min, max, untimed;
  };

  bool has_own_extremes() const { return columns_.min != no_column || columns_.max != no_column; }
  const Range& extremes(Group group) const {
    return has_own_extremes() ? extremes_[group] : groups_[group].times;
  }
  void add_calls_of(const Members& members);
  void add_plain_times(const Members& members);
  void add_any_times(const Members& members);

  Columns columns_;
  std::vector<Totals> groups_;
  std::vector<bool> counted_;    // whether some record's calls are known
  std::vector<Range> extremes_;  // of min_ms and max_ms, if the input has them
};

}  // namespace perfhost::aggregate
