// Splits the difference between two runs into work that came or went, and a change of speed.
#pragma once

#include "common/query/comparison/basis.hpp"

namespace perfhost::comparison {

/// A neighbour on the same core, or a lower clock, seldom costs a whole run's minima more.
inline constexpr double most_by_machine = 0.25;

/// Times are per iteration.
struct Change {
  /// Of the calls that both runs make.
  double common_before_ms = 0;
  double common_after_ms = 0;
  /// Of those that only one makes.
  double added_ms = 0;
  double removed_ms = 0;
  double added_calls = 0;
  double removed_calls = 0;
  /// What the common calls gained beyond that which the machine could explain.
  double sure_gain_ms = 0;
  /// Most layers moved with the whole, and none has another implementation or type.
  bool is_even = false;

  double speed_ratio() const {
    return common_before_ms > 0 && common_after_ms > 0 ? common_after_ms / common_before_ms : 1;
  }
};

/// `machine` is the fraction by which the machine alone may have slowed the first run.
Change change_of(const Part& before, const Part& after, const Basis& basis, double machine);

/// The net added work as a fraction of the first run, with every doubt in favour of the second.
double surely_added(const Change& change, double machine);

}  // namespace perfhost::comparison
