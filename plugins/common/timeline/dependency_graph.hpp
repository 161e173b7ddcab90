// A recording as moments that wait for each other. A moment comes at the latest of the times that
// its edges allow, so changing the edges' lengths gives the run as it would then have gone.
#pragma once

#include <cstdint>
#include <perfhost/error.hpp>
#include <span>
#include <vector>

#include "common/timeline/recording.hpp"
#include "common/timeline/steps.hpp"

namespace perfhost::timeline {

/// A replay of this recording would mislead. The message says why.
class Unreplayable : public Error {
 public:
  using Error::Error;
};

enum class Dependency : std::uint8_t {
  host,           ///< the host's own time; the subject is its track
  loader,         ///< the same, within a data loader
  work,           ///< a kernel, a copy or a CPU's call; the subject is among the recording's work
  wait,           ///< from a launch to its work, from work to the next, or from work to the host
  possible_wait,  ///< a stream was told to wait, but the log does not say for what
  blocking,       ///< an operator waits for the device; the subject is among the host's events
  backlog,        ///< the wait at the start for work from before the recording
  pinned,         ///< from the origin to a moment that nothing can move
};

class DependencyGraph {
 public:
  struct Edge {
    std::int64_t ns;
    Id from;
    Id subject;
    Dependency kind;
  };

  /// Moment 0, before all others.
  static constexpr Id origin = 0;

  explicit DependencyGraph(std::int64_t origin_ns) { add_moment(origin_ns); }

  Id add_moment(std::int64_t recorded_ns) {
    moments_.push_back({recorded_ns, edges_.size()});
    return size() - 1;
  }
  /// From an earlier moment to the one that was added last.
  void add_edge(Id from, std::int64_t ns, Dependency kind, Id subject = no_id) {
    edges_.push_back({ns, from, subject, kind});
  }
  Id add_pinned(std::int64_t moment_ns) {
    const Id moment = add_moment(moment_ns);
    add_edge(origin, moment_ns - recorded_ns(origin), Dependency::pinned);
    return moment;
  }

  Id size() const { return static_cast<Id>(moments_.size()); }
  std::int64_t recorded_ns(Id moment) const { return moments_[moment].recorded_ns; }
  std::span<const Edge> edges_to(Id moment) const {
    const std::size_t end = moment + 1 < size() ? moments_[moment + 1].first_edge : edges_.size();
    return std::span(edges_).first(end).subspan(moments_[moment].first_edge);
  }

  /// The start of the first step, and then the end of each.
  std::vector<Id> step_bounds;
  /// By which work began later than anything that it is known to wait for.
  std::int64_t unexplained_ns = 0;

 private:
  struct Moment {
    std::int64_t recorded_ns;
    std::size_t first_edge;
  };

  std::vector<Moment> moments_;
  std::vector<Edge> edges_;
};

/// For a recording with one device. docs/whatif.md lists the edges. Throws Unreplayable.
DependencyGraph device_graph(const Recording& recording, const Steps& steps);

/// For one without any: a chain of the calls and the time between them. With `by_minima`, each call
/// of a step lasts as long as in its fastest step.
DependencyGraph cpu_graph(const Recording& recording, const Steps& steps, bool by_minima);

}  // namespace perfhost::timeline
