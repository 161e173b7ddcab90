// Gathers the events of one profile, whichever form it came in.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/base/interner.hpp"
#include "common/libraries/gpu/capture.hpp"
#include "common/timeline/steps.hpp"
#include "event.hpp"
#include "hlo.hpp"
#include "records.hpp"

namespace perfhost::xla {

/// What the executions of one kernel, instruction or call share.
struct Task {
  XlaKernel kernel;
  model::SpanKind kind = model::SpanKind::op;
  Id program = no_id;
  Id instruction = no_id;  ///< the same for all the kernels of one
  bool holds_others = false;
};

struct Execution {
  timeline::Interval interval;
  /// Ties a kernel to its launch, or an instruction on a CPU to the marker of its end.
  std::int64_t link = timeline::no_correlation;
  Id task = 0;
  Id track = 0;
};
/// Each is in the order of the starts, once the profile is settled.
using Executions = std::deque<Execution>;

struct Track {
  Line line;
  std::string name;
  std::optional<std::int64_t> device;
};

/// One execution of a whole program.
struct Run {
  timeline::Interval interval;
  Id program = no_id;
  std::int64_t device = 0;
};

struct Profile {
  explicit Profile(const gpu::TraceOptions& options);

  /// `device` is that of a device's line. `number` tells the host's threads apart.
  Id add_track(std::optional<std::int64_t> device, std::string_view name, std::size_t number);
  /// False for an event that gives no record.
  bool add(const Event& event, Id track);

  const Task& task_of(const Execution& execution) const { return tasks[execution.task]; }

  std::optional<timeline::StepPattern> step_pattern;
  Programs programs;  ///< fill it before the first add()
  std::string version;
  std::map<std::int64_t, Device> devices;

  std::vector<Track> tracks;
  Interner<Task> tasks;
  Executions on_cpu, on_devices, launches, marks;
  /// Their `task` is that of the instruction's name, in `instruction_names`.
  Executions end_markers;
  Interner<std::string> instruction_names;
  /// For each of `on_cpu` in the order of add(), its place in `runs`, or `no_id`.
  std::deque<Id> cpu_runs;
  std::vector<Run> runs;
  Interner<std::string> unmatched_ranges;  ///< some of those that `step_pattern` does not match

 private:
  Id instruction_task(const Event& event, std::string_view name, const Track& track);
  Id named_task(std::string_view name, model::SpanKind kind);
  bool add_host_event(const Event& event, Id track);
  Id program_of(std::string_view module, std::string_view id);

  Interner<std::string> program_keys_, instruction_keys_;
  std::map<std::int64_t, Id> run_ids_;
};

}  // namespace perfhost::xla
