// One iteration of one source and scope, as the rules see it.
#pragma once

#include <deque>
#include <optional>
#include <perfhost/model/operations.hpp>
#include <string>
#include <vector>

#include "common/base/scopes.hpp"
#include "common/query/profile/advice.hpp"
#include "common/query/profile/profile.hpp"

namespace perfhost::advisor {

/// What parsers and earlier stages may know of a layer, beyond its Description.
struct Details {
  std::string operation, mds, attrs, aux, message, location, device_isa, bound, widened_dtype;
  std::optional<double> flops, bytes, ideal_ms;
  std::optional<double> coverage_pct, wall_ms, step_ms, explained_ms, tile_eff_pct, wave_eff_pct;
  std::optional<std::int64_t> kernel_id;
  profile::Advice advice;           ///< of the fastest call, so it is read apart
  std::optional<double> best_pace;  ///< of a shared layer, as in Step

  void declare(auto& column) {
    column("operation", operation);
    column("mds", mds);
    column("attrs", attrs);
    column("aux", aux);
    column("message", message);
    column("location", location);
    column("device_isa", device_isa);
    column("bound", bound);
    column("widened_dtype", widened_dtype);
    column("flops", flops);
    column("bytes", bytes);
    column("ideal_ms", ideal_ms);
    column("coverage_pct", coverage_pct);
    column("wall_ms", wall_ms);
    column("step_ms", step_ms);
    column("explained_ms", explained_ms);
    column("tile_eff_pct", tile_eff_pct);
    column("wave_eff_pct", wave_eff_pct);
    column("kernel_id", kernel_id, "");
  }
};

/// The work of a layer that variants share.
class SharedWork {
 public:
  struct Call {
    std::optional<double> time_ms, min_ms, calls, flops, bytes, ideal_ms;

    void declare(auto& column) {
      column("time_ms", time_ms);
      column("min_ms", min_ms);
      column("calls", calls);
      column("flops", flops);
      column("bytes", bytes);
      column("ideal_ms", ideal_ms);
    }
  };

  void add(const Call& call);
  /// Gives `details` the work of the mean call.
  void complete(Details& details) const;

 private:
  double calls_ = 0;
  std::optional<double> flops_, bytes_, ideal_ms_, best_pace_;
};

/// One position of an iteration. Figures are per iteration; work that is unknown is 0.
struct Step {
  const profile::Layer* layer = nullptr;  ///< the first, where shapes vary
  const Details* details = nullptr;
  std::size_t variants = 0;
  double calls = 0;
  double ms = 0;  ///< by each call's minimum
  double mean_ms = 0;
  double ideal_ms = 0;
  double flops = 0;
  double bytes = 0;
  std::optional<double> best_pace;  ///< ms per flop, or else per byte
  std::string rejection;  ///< why the library passed over a better implementation, if it said
  bool is_claimed = false;
  std::vector<std::int64_t> kernel_ids = {};  ///< of its variants

  /// On the host of a device, a copy's time is that of launching it.
  bool is_reorder() const {
    return layer->op == model::op::reorder && !split_scope(layer->scope).is_host;
  }
  /// Its time depends on a device, a link or other ranks, and not on its own work.
  bool waits() const {
    return layer->op == model::op::wait || layer->op == model::op::transfer ||
           model::has_category(layer->op, model::Category::communication) ||
           (layer->op == model::op::unattributed &&
            (is(model::Category::communication) || is(model::Category::transfer)));
  }
  bool has_work() const { return details->flops || details->bytes; }
  bool is(model::Category category) const { return layer->category == name_of(category); }
  double efficiency_pct() const { return 100 * ideal_ms / ms; }
};

/// The creations of one descriptor that missed the primitive cache.
struct Misses {
  const profile::Layer* steady = nullptr;  ///< those in steady iterations
  double earlier = 0;                      ///< how many there were in other phases
};

struct Workload {
  std::vector<Step> steps;  ///< in execution order; never empty
  std::vector<Misses> misses;
  double ms = 0;
  double mean_ms = 0;

  const profile::Layer& first() const { return *steps.front().layer; }
  bool feeds_device() const { return split_scope(first().scope).is_host; }
  double percent_of_time(double part_ms) const { return 100 * part_ms / ms; }
};

/// A run for each part of executions. `details` has an element for each of the profiler's layers.
std::vector<Workload> runs_of(const profile::Profiler& profiler,
                              const std::deque<Details>& details);

bool is_cache_miss(const profile::Layer& layer, const Details& details);

}  // namespace perfhost::advisor
