// What the host's threads did during a capture: ranges that the program named, and calls of the
// API.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <perfhost/model/span.hpp>
#include <string>
#include <string_view>

#include "common/base/interner.hpp"
#include "common/timeline/intervals.hpp"
#include "common/timeline/launches.hpp"

namespace perfhost::gpu {

struct HostName {
  std::string text;
  model::SpanKind kind;
};

struct Thread {
  std::int64_t process;
  std::int64_t number;
};

struct HostEvent {
  timeline::Interval interval;
  std::int64_t correlation = timeline::no_correlation;
  std::int64_t line = 0;
  Id name = 0;
  Id thread = 0;
  // From HostEvents::nest():
  Id parent = no_id;
  Id annotation = no_id;  ///< the name of the innermost range around it, step marks aside
  std::int64_t self_ns = 0;
};

class HostEvents {
 public:
  /// Drops what PyTorch's emit_nvtx appends to an operator's name.
  Id range_named(std::string_view name);
  /// Drops a version such as `_v7000`.
  Id call_named(std::string_view name);
  void add(Thread thread, HostEvent event);

  /// Call it once, after the last add(). Puts the events in order.
  void nest();

  const std::deque<HostEvent>& all() const { return events_; }
  const Interner<HostName>& names() const { return names_; }
  const Thread& thread_of(const HostEvent& event) const { return threads_[event.thread]; }
  /// The call with that number, which is unique only within a process; else `no_id`.
  Id launch_of(std::int64_t process, std::int64_t correlation) const;

 private:
  Interner<HostName> names_;
  Interner<Thread> threads_;
  std::deque<HostEvent> events_;
  std::map<std::int64_t, timeline::LaunchIndex> launches_;  // by process
};

}  // namespace perfhost::gpu
