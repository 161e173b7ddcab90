// Reads the inputs of a parser stage on several threads, with the result of reading them on one.
#pragma once

#include <cstddef>

#include "engine/flow.hpp"
#include "pipeline/planner.hpp"

namespace perfhost::host {

struct Tuning {
  std::size_t threads = 1;
  Chunking chunking;
  bool flatten = false;  ///< see Flow
};

/// Throws if an input fails that the policy does not let go, or if none gives a record.
Account read_inputs(const Plan& plan, std::size_t node, Flow& flow, const PlanContext& context,
                    const Tuning& tuning);

}  // namespace perfhost::host
