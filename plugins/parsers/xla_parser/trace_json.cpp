#include "trace_json.hpp"

#include <charconv>

#include "common/formats/chrome_trace/parser.hpp"

namespace perfhost::xla {
namespace {

/// The default of TF_PROFILER_TRACE_VIEWER_MAX_EVENTS.
constexpr std::int64_t event_limit = 1'000'000;

/// Every argument is a string.
StatValue value_of(std::string_view text) {
  std::uint64_t bits = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), bits);
  const bool is_unsigned = fault == std::errc() && end == text.end();
  return {text, is_unsigned ? static_cast<std::int64_t>(bits) : to_int(text)};
}

}  // namespace

bool is_trace_json(std::string_view head) {
  return trace::holds(head, R"("highres-ticks")") &&
         (trace::holds(head, "/host:") || trace::holds(head, "/device:"));
}

void TraceJson::read(std::string_view piece, XlaRecords& records) {
  records_ = &records;
  reader_.read(piece, records.tasks());
}

void TraceJson::finish(XlaRecords& records) {
  records_ = &records;
  reader_.finish();
  if (events_ == 0) return;
  records.note(
      "a trace.json has no HLO, and so no shapes; the .xplane.pb of the same run has them");
  if (events_ == event_limit) {
    records.warn_at(0, "the profiler cut this form at 1000000 events; read the .xplane.pb instead");
  }
}

// Only a device has lines of these names, and the names come before all events.
void TraceJson::thread_name(std::string_view process, std::string_view thread,
                            std::string_view name) {
  names_.intern({process, thread}, [&] { return std::string(name); });
  if (device_line(name) != Line::derived)
    devices_.try_emplace(std::string(process), std::ssize(devices_));
}

Id TraceJson::track_of(std::string_view process, std::string_view thread) {
  return tracks_[tracks_.intern({process, thread}, [&] {
    const auto device = devices_.find(process);
    return profile_.add_track(
        device != devices_.end() ? std::optional(device->second) : std::nullopt,
        names_[names_.intern({process, thread}, [] { return ""; })], tracks_.size());
  })];
}

void TraceJson::event(const trace::Event& given) {
  ++events_;
  Event event{given.name, {}, {given.start_ns, given.start_ns + given.duration_ns}, {}};
  std::ranges::transform(given.arguments, event.stats.begin(), value_of);
  if (!profile_.add(event, track_of(given.process, given.thread))) records_->skip("other event");
}

void TraceJson::invalid(std::int64_t line, const char* reason) {
  records_->malformed(reason, "the event that starts here is left out", line);
}

void TraceJson::end(bool is_cut) {
  if (is_cut)
    records_->warn_at(0, "the trace is cut short within its list of events, so time is missing");
}

}  // namespace perfhost::xla
