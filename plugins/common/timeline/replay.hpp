// Runs a recording's steps again with some of their times changed. docs/whatif.md has the method.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "common/timeline/dependency_graph.hpp"

namespace perfhost::timeline {

struct Change {
  double host_factor = 1;  ///< for the host's time outside the data loader
  bool has_loader = true;
  bool has_blocking = true;  ///< whether operators wait for the device
  bool has_possible_waits = true;
  /// For the duration of each of the recording's work, by its index; unset leaves them all.
  std::function<double(Id)> work_factor = {};
};

/// A stretch of the critical path.
struct PathEdge {
  Dependency kind;
  Id subject;
  Interval recorded;
  double ms;  ///< its share of a mean step
};

/// It does not refer to the recording. Each prediction takes time linear in the events.
class Replay {
 public:
  /// There must be a step. `by_minima` matters only on a CPU. Throws Unreplayable.
  Replay(const Recording& recording, const Steps& steps, bool by_minima = false);

  /// The steps that the figures are means of.
  std::size_t step_count() const { return graph_.step_bounds.size() - 1 - first_step_; }
  /// As recorded, less any wait for work from before the recording.
  double step_ms() const { return step_ms_; }
  double backlog_ms() const { return backlog_ms_; }
  /// With nothing changed. How far this is from step_ms() shows what the graph lacks.
  double replayed_ms() const { return replayed_ms_; }

  /// Scaled by the recorded over the replayed step, so that the replay's own error cancels.
  double predict_ms(const Change& change) const;
  /// From the end of the last step backwards.
  std::vector<PathEdge> critical_path() const;

 private:
  /// The time of each moment, from the origin.
  std::vector<double> run(const Change& change) const;
  double mean_step_ms(const std::vector<double>& times_ns) const;
  void refuse_if_unsound() const;

  DependencyGraph graph_;
  std::size_t first_step_;
  double backlog_ms_ = 0, step_ms_ = 0, replayed_ms_ = 0;
};

}  // namespace perfhost::timeline
