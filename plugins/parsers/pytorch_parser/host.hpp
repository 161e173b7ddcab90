// Turns the nested events of the host's threads into calls that do not overlap.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "events.hpp"

namespace perfhost::pytorch {

/// One event, or the chain of events that is one operation: conv2d, convolution, _convolution,
/// cudnn_convolution.
struct HostCall {
  std::int64_t start_ns;
  std::int64_t self_ns;
  std::int64_t inclusive_ns;
  std::int64_t line;
  Id thread;
  Id caller;  ///< the operator's call around it, if any
  // Signatures: of the outermost event, of the innermost, and of the one that tells the work.
  Id outer;
  Id inner;
  Id work;
  bool launches = false;   ///< it, or something that it called, used the GPU
  bool delegates = false;  ///< other calls within it do convolutions, products or attention
};

/// Finds the call that an id belongs to.
class Links {
 public:
  void add(std::int64_t link, Id call) {
    if (link != no_link) entries_.push_back({link, call});
  }
  /// Call it between the last add() and the first find().
  void sort();
  /// no_id if there is none, or if calls share the id, as in traces that were merged.
  Id find(std::int64_t link) const;

 private:
  static constexpr std::size_t most_sharing =
      8;  // a call of the runtime, and its own of the driver

  struct Entry {
    std::int64_t link;
    Id call;
  };
  std::vector<Entry> entries_;
};

struct HostCalls {
  std::deque<HostCall> calls;  ///< by their starts
  Links by_correlation;
  Links by_external_id;
  std::optional<std::int64_t> steps;  ///< profiler steps in which an operator ran
  double outside_steps_ns = 0;        ///< of operators
};

/// Empties `events.host`. If `joins`, gives operations only; else a call for each event.
HostCalls nest_host_events(Events& events, bool joins);

}  // namespace perfhost::pytorch
