// Makes records of what a profiler traced: ties work to its launch, its range and its step.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/record_writer.hpp"
#include "common/libraries/gpu/host_events.hpp"
#include "common/libraries/gpu/records.hpp"
#include "common/timeline/steps.hpp"

namespace perfhost::gpu {

struct TraceOptions {
  bool spans = false;
  std::optional<std::string> step;

  void declare(auto& option) {
    option("spans", spans, model::spans_help);
    option("step", step, model::step_help);
  }
};

/// A kernel, copy or fill.
struct Work {
  std::optional<std::int64_t> start_ns, duration_ns;
  Id name = 0;  ///< from Capture::text()
  Id grid = no_id;
  Id counted = no_id;  ///< from Capture::keep()
  std::int64_t process = 0;
  std::int64_t device = 0;
  std::optional<std::int64_t> stream, bytes;
  std::int64_t correlation = timeline::no_correlation;
  std::int64_t line = 0;
};

/// Nothing unless both lie on a clock, in this order.
std::optional<timeline::Interval> interval_between(std::optional<std::int64_t> start_ns,
                                                   std::optional<std::int64_t> end_ns);

/// Give it the ranges, then the calls if it needs them, then the work. It holds the work until
/// finish(), unless it knows from expect() where all of it runs and no steps are marked.
class Capture {
 public:
  /// `prefix` leads the scopes, unless it is empty.
  Capture(std::string_view library, const TraceOptions& options, GpuRecords& records,
          std::string prefix = {});

  Id text(std::string_view name) { return texts_.intern(name); }
  Id keep(Counted counted);
  void describe(std::int64_t device, Device description) {
    devices_[device] = std::move(description);
  }

  HostEvents& host() { return host_; }
  /// Whether anything downstream depends on the calls of the API.
  bool needs_calls() const;

  /// Call it before add(), for every pair that has work.
  void expect(std::int64_t process, std::int64_t device);
  /// Reports work whose times are impossible.
  void add(const Work& work);
  void finish();

 private:
  struct Process {
    std::vector<std::int64_t> devices;
    std::optional<std::int64_t> rank;
    std::string prefix;
    timeline::Steps steps;
  };

  bool is_mark(const HostName& name) const;
  bool has_marks() const;
  void settle_processes();
  std::vector<timeline::StepIndex> find_steps();
  GpuKernel kernel_of(const Work& work, Id annotation, timeline::StepIndex step) const;
  void place(GpuKernel& kernel, const Process& process, Id annotation,
             timeline::StepIndex step) const;
  void emit(const Work& work, timeline::StepIndex step);
  void emit_host();

  std::string_view library_;
  bool gives_spans_;
  std::optional<timeline::StepPattern> pattern_;
  GpuRecords& records_;
  RecordWriter<GpuKernel, GpuCall> writer_;
  std::string prefix_;

  Interner<std::string> texts_;
  Interner<std::string> tracks_;
  std::deque<Counted> counted_;
  std::map<std::int64_t, Device> devices_;
  std::map<std::int64_t, Process> processes_;
  std::size_t device_count_ = 0;
  HostEvents host_;
  std::optional<bool> streams_;  // settled by the first add()
  std::deque<Work> held_;
  std::int64_t emitted_ = 0;
};

}  // namespace perfhost::gpu
