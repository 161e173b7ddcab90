#include "common/libraries/gpu/capture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/model/operations.hpp>
#include <set>

#include "common/base/text.hpp"

namespace perfhost::gpu {
namespace {

using model::SpanKind;
using timeline::StepIndex;
using timeline::to_ms;

/// A part of a kernel's key.
Id high_half(std::int64_t value) {
  return static_cast<Id>(static_cast<std::uint64_t>(value) >> 32U);
}
Id phase_key(StepIndex step) { return static_cast<Id>(std::min(step, 0)); }
bool is_on_clock(std::int64_t ns) {
  return ns > -timeline::max_time_ns / 2 && ns < timeline::max_time_ns / 2;
}

std::optional<timeline::Interval> interval_of(const Work& work) {
  if (!work.start_ns || !work.duration_ns) return std::nullopt;
  return timeline::Interval{*work.start_ns, *work.start_ns + *work.duration_ns};
}

}  // namespace

std::optional<timeline::Interval> interval_between(std::optional<std::int64_t> start_ns,
                                                   std::optional<std::int64_t> end_ns) {
  if (!start_ns || !end_ns || !is_on_clock(*start_ns) || !is_on_clock(*end_ns) ||
      *end_ns < *start_ns)
    return std::nullopt;
  return timeline::Interval{*start_ns, *end_ns};
}

Capture::Capture(std::string_view library, const TraceOptions& options, GpuRecords& records,
                 std::string prefix)
    : library_(library),
      gives_spans_(options.spans),
      records_(records),
      writer_(records),
      prefix_(std::move(prefix)) {
  if (options.step) pattern_.emplace(*options.step);
}

Id Capture::keep(Counted counted) {
  counted_.push_back(std::move(counted));
  return static_cast<Id>(counted_.size() - 1);
}

bool Capture::is_mark(const HostName& name) const {
  return pattern_ ? model::is_mark(name.kind) && pattern_->matches(name.text)
                  : name.kind == SpanKind::step;
}

bool Capture::has_marks() const {
  return pattern_ ||
         std::ranges::any_of(host_.names(), [&](const HostName& name) { return is_mark(name); });
}

bool Capture::needs_calls() const {
  return gives_spans_ || has_marks() || (!host_.all().empty() && records_.is_wanted("annotation"));
}

void Capture::expect(std::int64_t process, std::int64_t device) {
  std::vector<std::int64_t>& devices = processes_[process].devices;
  if (!is_among(device, devices)) devices.push_back(device);
}

void Capture::add(const Work& work) {
  if (!is_on_clock(work.start_ns.value_or(0)) || !is_on_clock(work.duration_ns.value_or(0)) ||
      work.duration_ns.value_or(0) < 0) {
    return records_.malformed("impossible time",
                              fmt::format("{} ends before it starts, or lies beyond any clock",
                                          in_quotes(texts_[work.name])),
                              work.line);
  }
  if (!streams_) {
    host_.nest();
    streams_ = !processes_.empty() && !has_marks();
    if (*streams_) settle_processes();
  }
  if (*streams_) return emit(work, timeline::before_steps);
  expect(work.process, work.device);
  held_.push_back(work);
}

void Capture::finish() {
  if (!streams_) return;
  if (!*streams_) {
    settle_processes();
    std::ranges::stable_sort(held_, {}, &Work::start_ns);
    const std::vector<StepIndex> steps = find_steps();
    for (std::size_t index = 0; index < held_.size(); ++index) emit(held_[index], steps[index]);
  }
  if (gives_spans_) emit_host();
}

/// Profilers know no ranks, but the timeline stages must keep processes apart.
void Capture::settle_processes() {
  std::vector<Process*> ordered;
  std::multiset<std::int64_t> used;
  for (auto& [id, process] : processes_) {
    std::ranges::sort(process.devices);
    used.insert(process.devices.begin(), process.devices.end());
    ordered.push_back(&process);
  }
  std::ranges::stable_sort(ordered, {},
                           [](const Process* process) { return process->devices.front(); });
  device_count_ = std::set(used.begin(), used.end()).size();
  for (std::int64_t rank = 0; Process * process : ordered) {
    process->prefix = prefix_.empty() ? "" : prefix_ + '/';
    if (used.size() > device_count_) process->prefix += fmt::format("process {}/", rank);
    if (ordered.size() > 1) process->rank = rank++;
  }
  if (ordered.size() > 1)
    records_.note(fmt::format("its {} processes are given ranks in the order of their devices",
                              ordered.size()));
}

std::vector<StepIndex> Capture::find_steps() {
  std::vector<StepIndex> of_work(held_.size(), timeline::before_steps);
  if (!has_marks()) return of_work;
  std::vector<bool> marks_step;
  std::vector<std::string_view> ranges;
  for (const HostName& name : host_.names()) {
    marks_step.push_back(is_mark(name));
    if (model::is_mark(name.kind)) ranges.push_back(name.text);
  }
  if (pattern_ && !is_among(true, marks_step)) throw Error(pattern_->explain_no_match(ranges));

  for (auto& [id, process] : processes_) {
    std::vector<timeline::StepMark> marks;
    for (const HostEvent& event : host_.all()) {
      if (marks_step[event.name] && host_.thread_of(event).process == id)
        marks.push_back({event.interval, event.thread, host_.names()[event.name].text});
    }
    std::vector<timeline::DeviceWork> work;
    std::vector<std::size_t> indices;
    for (std::size_t index = 0; index < held_.size(); ++index) {
      const Work& each = held_[index];
      if (each.process != id || !interval_of(each)) continue;
      const Id launch = host_.launch_of(id, each.correlation);
      work.push_back(
          {*interval_of(each),
           launch != no_id ? std::optional(host_.all()[launch].interval.start_ns) : std::nullopt,
           (static_cast<Id>(each.device) << 20U) ^ static_cast<Id>(each.stream.value_or(0))});
      indices.push_back(index);
    }
    process.steps = timeline::Steps(std::move(marks), {}, work);
    for (std::size_t i = 0; i < indices.size() && !process.steps.empty(); ++i)
      of_work[indices[i]] = process.steps.of_work(i);
  }
  return of_work;
}

void Capture::place(GpuKernel& kernel, const Process& process, Id annotation,
                    StepIndex step) const {
  kernel.scope = process.prefix + kernel.scope;
  kernel.rank = process.rank;
  if (annotation != no_id) kernel.annotation = host_.names()[annotation].text;
  if (!process.steps.empty()) kernel.iterations = std::ssize(process.steps.all());
  kernel.step = process.steps.kernel_columns(step);
}

GpuKernel Capture::kernel_of(const Work& work, Id annotation, StepIndex step) const {
  GpuKernel kernel = work_named(library_, texts_[work.name]);
  kernel.scope = device_scope(work.device, device_count_);
  place(kernel, processes_.at(work.process), annotation, step);
  if (work.grid != no_id) kernel.grid = texts_[work.grid];
  if (work.bytes) kernel.bytes = static_cast<double>(*work.bytes);
  if (work.counted != no_id) set_counted(kernel, counted_[work.counted]);
  if (const auto device = devices_.find(work.device); device != devices_.end())
    set_device(kernel, device->second);
  if (gives_spans_ && interval_of(work)) kernel.span = {name_of(SpanKind::device)};
  return kernel;
}

void Capture::emit(const Work& work, StepIndex step) {
  const auto process = processes_.find(work.process);
  if (process == processes_.end())
    throw Error("its tables contradict their indices; export it again");
  const Id launch = host_.launch_of(work.process, work.correlation);
  const Id annotation = launch != no_id ? host_.all()[launch].annotation : no_id;
  GpuCall call{{.line = work.line}};
  if (work.duration_ns) call.time_ms = to_ms(*work.duration_ns);
  if (work.start_ns) call.start_ms = to_ms(*work.start_ns);
  call.thread = work.stream;
  call.step = process->second.steps.call_columns(step);
  if (const auto interval = gives_spans_ ? interval_of(work) : std::nullopt) {
    const std::int64_t stream = work.stream.value_or(0);
    const Id track = tracks_.intern({key_bytes(work.device), key_bytes(stream)}, [&] {
      return fmt::format("{}stream {}",
                         device_count_ > 1 ? device_scope(work.device, device_count_) + ' ' : "",
                         stream);
    });
    call.span = {interval->start_ns, interval->end_ns, tracks_[track],
                 std::ssize(host_.all()) + emitted_++};
    if (launch != no_id) call.span.launch_span_id = launch;
  }
  const std::int64_t bytes = work.bytes.value_or(-1);
  writer_.add(
      {work.name, work.grid, work.counted, static_cast<Id>(work.device),
       static_cast<Id>(work.process), annotation, phase_key(step), static_cast<Id>(bytes),
       high_half(bytes), Id{call.span.span_id.has_value()}},
      [&] { return kernel_of(work, annotation, step); }, call);
}

void Capture::emit_host() {
  RecordWriter writer(records_);
  for (std::int64_t index = -1; const HostEvent& event : host_.all()) {
    ++index;
    const Thread& thread = host_.thread_of(event);
    const auto process = processes_.find(thread.process);
    if (process == processes_.end()) continue;  // such as a launcher, or a loader of data
    const StepIndex step = process->second.steps.of_host(event.interval.start_ns);
    const Id track = tracks_.intern(key_bytes(event.thread),
                                    [&] { return fmt::format("thread {}", thread.number); });
    GpuCall call{{to_ms(event.self_ns), to_ms(event.interval.start_ns), event.line}};
    call.thread = thread.number;
    call.span = {event.interval.start_ns, event.interval.end_ns, tracks_[track], index};
    if (event.parent != no_id) call.span.parent_span_id = event.parent;
    call.step = process->second.steps.call_columns(step);
    const auto describe = [&] {
      const auto& [name, kind] = host_.names()[event.name];
      GpuKernel kernel;
      kernel.library = library_;
      kernel.scope = "host";
      kernel.engine = "cpu";
      kernel.op = model::is_mark(kind)     ? "annotation"
                  : kind == SpanKind::sync ? model::op::wait
                                           : model::op::runtime;
      kernel.name = name;
      kernel.span = {name_of(kind)};
      place(kernel, process->second, event.annotation, step);
      return kernel;
    };
    writer.add({event.name, event.annotation, static_cast<Id>(thread.process), phase_key(step)},
               describe, call);
  }
}

}  // namespace perfhost::gpu
