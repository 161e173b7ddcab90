// Makes one run of several runs of one program.
#pragma once

#include <span>

#include "common/query/comparison/runs.hpp"

namespace perfhost::comparison {

struct Pooled {
  Part part;
  std::vector<const Part*> cut;     ///< runs that stopped early, and were left out
  std::vector<const Part*> unlike;  ///< so were these, which have other layers or another period
};

/// Each layer takes the best of its minima, and its spread becomes that between the runs. The
/// layers are those of the most typical run. `parts` must not be empty.
Pooled pool(std::span<const Part* const> parts);

}  // namespace perfhost::comparison
