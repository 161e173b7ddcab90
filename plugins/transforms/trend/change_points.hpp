// Finds where a series moves to another level.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace perfhost::trend {

struct Sensitivity {
  double max_p_value = 0.001;
  double min_change = 0.05;  ///< between two levels, as a fraction of the lower
};

/// The index of the first value of each new level, ascending.
///
/// E-divisive (Matteson and James, JASA 109, 2014) proposes the splits, and Student's t-test
/// accepts them, as in Apache Otava (Fleming et al., ICPE 2023): windows are split generously, and
/// then the weakest points are merged away.
std::vector<std::size_t> change_points(std::span<const double> series,
                                       const Sensitivity& sensitivity);

}  // namespace perfhost::trend
