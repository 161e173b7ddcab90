#include "writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/model/accuracy.hpp>
#include <set>

#include "common/base/record_writer.hpp"
#include "runs.hpp"
#include "timing.hpp"

namespace perfhost::xla {
namespace {

using timeline::StepIndex;
using timeline::to_ms;

class ProfileWriter {
 public:
  ProfileWriter(const Profile& profile, bool gives_spans, XlaRecords& records)
      : profile_(profile), gives_spans_(gives_spans), records_(records), writer_(records) {
    for (Id index = 0; index < profile.launches.size(); ++index)
      launches_.add(profile.launches[index].link, index);
    found_ = find_steps(profile, launches_);
    std::set<std::int64_t> busy;
    for (const Execution& each : profile.on_devices)
      busy.insert(*profile.tracks[each.track].device);
    devices_ = busy.size();
    for (const Track& track : profile.tracks) {
      track_names_.push_back(track.device && devices_ > 1
                                 ? gpu::device_scope(*track.device, devices_) + ' ' + track.name
                                 : track.name);
    }
  }

  void write() {
    write_host(profile_.launches, gives_spans_);  // first, so that their places are their ids
    write_host(profile_.marks, gives_spans_ && found_.are_marked);
    write_cpu();
    write_devices();
  }

 private:
  void write_host(const Executions& executions, bool is_wanted) {
    if (!is_wanted) return records_.skip("launch or step mark", std::ssize(executions));
    for (const Execution& each : executions) {
      const bool is_mark = model::is_mark(profile_.task_of(each).kind);
      add(each, is_mark ? 0 : each.interval.length_ns(),
          found_.common.of_host(each.interval.start_ns));
    }
  }

  void write_cpu() {
    const auto self_ns = self_times(profile_, profile_.on_cpu);
    timeline::Union passed;
    double total_ms = 0;
    for (std::size_t index = 0; const Execution& each : profile_.on_cpu) {
      const auto own = self_ns.find(index++);
      const std::int64_t time_ns = own != self_ns.end() ? own->second : each.interval.length_ns();
      passed.add(each.interval);
      total_ms += to_ms(time_ns);
      add(each, time_ns, found_.common.of_host(each.interval.start_ns));
    }
    if (total_ms <= 1.05 * to_ms(passed.length_ns())) return;
    records_.note(fmt::format(
        "operations on the CPU overlap, and their times include waiting for a thread: they add up "
        "to {:.4g} ms where {:.4g} ms passed",
        total_ms, to_ms(passed.length_ns())));
  }

  void write_devices() {
    const auto self_ns = self_times(profile_, profile_.on_devices);
    const std::vector<Share> shares = shares_of_work(profile_);
    for (std::size_t index = 0; index < shares.size(); ++index) {
      const Execution& each = profile_.on_devices[index];
      const auto own = self_ns.find(index);
      // As a span, a loop would make its device busy throughout.
      if (own != self_ns.end() && gives_spans_) {
        records_.skip("loop or call");
        continue;
      }
      add(each, own != self_ns.end() ? own->second : each.interval.length_ns(),
          found_.of_work[index], shares[index]);
    }
  }

  void add(const Execution& execution, std::int64_t time_ns, StepIndex step,
           Share share = Share::whole) {
    const auto [start_ns, end_ns] = execution.interval;
    const Track& track = profile_.tracks[execution.track];
    constexpr std::int64_t only_line = 1;  // neither form is written in lines
    XlaCall call{{to_ms(time_ns), to_ms(start_ns), only_line},
                 {},
                 found_.of(track.device).call_columns(step)};
    if (gives_spans_) {
      call.span = {start_ns, end_ns, track_names_[execution.track], spans_++};
      const Id launch = track.device ? launches_.find(execution.link) : no_id;
      if (launch != no_id) call.span.launch_span_id = launch;
    }
    writer_.add(
        {execution.task, static_cast<Id>(track.device.value_or(-1)),
         static_cast<Id>(std::min(step, 0)), static_cast<Id>(share)},
        [&] { return kernel_of(profile_.task_of(execution), track, step, share); }, call);
  }

  XlaKernel kernel_of(const Task& task, const Track& track, StepIndex step, Share share) const {
    XlaKernel kernel = task.kernel;
    kernel.library_version = profile_.version;
    kernel.engine = !track.device ? "cpu" : track.line == Line::stream ? "gpu" : "tpu";
    if (track.device) {
      kernel.scope = gpu::device_scope(*track.device, devices_);
      if (const auto device = profile_.devices.find(*track.device);
          device != profile_.devices.end())
        kernel.device = device->second;
      kernel.device_name = kernel.device.name;
    } else if (devices_ > 0) {
      kernel.scope = "host";
    }
    if (share == Share::helper || kernel.scope == "host") {
      kernel.work = {};
      kernel.shape.clear();
    } else if (share == Share::main && (kernel.work.flops || kernel.work.bytes)) {
      kernel.work.accuracy = name_of(model::Accuracy::upper_bound);
    }
    if (gives_spans_) kernel.span = {name_of(task.kind)};
    const timeline::Steps& steps = found_.of(track.device);
    if (!steps.empty()) kernel.iterations = std::ssize(steps.all());
    kernel.step = steps.kernel_columns(step);
    return kernel;
  }

  const Profile& profile_;
  bool gives_spans_;
  XlaRecords& records_;
  RecordWriter<XlaKernel, XlaCall> writer_;
  timeline::LaunchIndex launches_;
  ProfileSteps found_;
  std::size_t devices_ = 0;  // that have work
  std::vector<std::string> track_names_;
  std::int64_t spans_ = 0;
};

}  // namespace

void write_records(Profile& profile, bool gives_spans, XlaRecords& records) {
  settle(profile);
  if (profile.on_cpu.empty() && profile.on_devices.empty()) {
    return records.pass_over(
        "holds no operation; wait for the results, as with block_until_ready(), before the "
        "profiler stops");
  }
  ProfileWriter(profile, gives_spans, records).write();
}

}  // namespace perfhost::xla
