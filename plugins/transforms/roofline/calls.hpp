// The step that holds each call's time against the ideal.
#pragma once

#include <optional>
#include <perfhost/binder.hpp>

#include "options.hpp"

namespace perfhost::roofline {

struct Rating {
  std::optional<double> gflops, gbps, efficiency_pct, lost_ms;

  void declare(auto& column) {
    column("gflops", gflops);
    column("gbps", gbps);
    column("efficiency_pct", efficiency_pct);
    column("lost_ms", lost_ms);
  }
};

/// Follows the kernel step.
void add_call_step(Binder& binder, const Options& options);

}  // namespace perfhost::roofline
