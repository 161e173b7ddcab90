#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <perfhost/sink.hpp>

#include "common/base/interner.hpp"
#include "common/base/text.hpp"
#include "common/present/chosen.hpp"
#include "common/present/json.hpp"
#include "common/timeline/lanes.hpp"
#include "common/timeline/nesting.hpp"
#include "common/timeline/spans.hpp"

namespace perfhost {
namespace {

using present::append_json;
using present::append_json_key;
using present::append_json_text;

constexpr const char* end_to_end = "the log has no timestamps, so calls are laid end to end";

struct Slice {
  std::optional<std::string_view> source;
  std::optional<std::string_view> scope;
  std::optional<std::string_view> event;
  std::optional<std::string_view> op;
  std::optional<std::string_view> name;
  double time_ms = 0;
  std::optional<double> start_ms;
  std::optional<double> calls;
  std::optional<double> iterations;

  void declare(auto& column) {
    column("source", source, if_present);
    column("scope", scope, if_present);
    column("event", event, if_present);
    column("op", op, if_present);
    column("name", name, if_present);
    column("time_ms", time_ms);
    column("start_ms", start_ms, if_present);
    column("calls", calls, if_present);
    column("iterations", iterations, if_present);
  }

  /// A row of a profile stands for many calls, and takes as long as they do in one iteration.
  double length_ms() const {
    return time_ms * std::max(1.0, calls.value_or(1) / std::max(1.0, iterations.value_or(1)));
  }
};

/// The slices of one source, scope and event, on the threads that a viewer shows for them.
class Process {
 public:
  struct Placement {
    std::size_t thread = 0;  ///< 0 is for calls without a timestamp
    std::int64_t start_ns = 0;
    bool opens_thread = false;
  };

  explicit Process(std::size_t id) : id_(id) {}
  std::size_t id() const { return id_; }

  Placement append(std::int64_t length_ns) {
    const Placement placement{0, untimed_end_ns_.value_or(0), !untimed_end_ns_};
    untimed_end_ns_ = std::min(placement.start_ns + length_ns, timeline::max_time_ns);
    return placement;
  }

  /// Spans nest on their track. Other calls do not, and their logs round them to microseconds.
  Placement insert(const timeline::Span& span) {
    const auto rules = span.is_flat ? timeline::Lanes::Rules{.slack_ns = timeline::rounding_ns}
                                    : timeline::Lanes::Rules{.may_nest = true};
    Track& track = tracks_[tracks_.intern({key_bytes(span.is_flat), span.track},
                                          [&] { return Track{timeline::Lanes(rules)}; })];
    const auto [lane, start_ns] = track.lanes.place(span.interval);
    const bool is_new = lane == track.threads.size();
    if (is_new) track.threads.push_back(++threads_);
    return {track.threads[lane], start_ns, is_new};
  }

 private:
  struct Track {
    timeline::Lanes lanes;
    std::vector<std::size_t> threads;  // one for each lane
  };

  std::size_t id_;
  std::optional<std::int64_t> untimed_end_ns_;
  Interner<Track> tracks_;
  std::size_t threads_ = 0;
};

class TraceSink {
 public:
  static constexpr About about{"trace_sink", "Writes a Chrome trace, which Perfetto opens", R"(
Each record with a time is a slice, named by its `name` or else its `op`, with the `columns` that
are not null as its arguments. Each source, scope and event is a process. Spans keep their `track`, on
which they nest, and other calls that overlap get tracks of their own.

Records without `start_ms` are laid end to end, on a track whose name says so. One that stands for
many calls lasts as long as they do in one iteration. Viewers hold a trace in memory, so only the
first `limit` slices are written, with a warning if there are more.)"};

  struct Options {
    OutputPath path{"-"};
    std::vector<std::string> columns;
    std::int64_t limit = 1000000;
    void declare(auto& option) {
      option("path", path, present::path_help);
      option("columns", columns, "columns that become the arguments of a slice; by default all");
      option("limit", limit, "most slices to write; 0 writes all");
    }
  };

  TraceSink(const Options& options, Binder& binder)
      : stage_(binder.stage()),
        out_(stage_.output(options.path)),
        reader_(binder.reader<Slice>()),
        spans_(binder),
        arguments_(present::choose_columns(binder, options.columns)),
        limit_(options.limit) {
    if (limit_ < 0) throw OptionError("limit", "limit cannot be negative; 0 writes all slices");
  }

  void consume(const Batch& batch) {
    const auto slices = reader_.rows(batch);
    const auto spans = spans_.rows(batch);
    Slice slice;
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      const auto span = slices.read(row, slice) ? span_of(slice, spans[row]) : std::nullopt;
      if (!span) {
        ++untimed_;
      } else if (++slices_ <= limit_ || limit_ == 0) {
        write_slice(slice, *span);
        write_arguments(batch, row);
      }
    }
  }

  void finish() {
    out_ << (has_events_ ? "" : opening) << "\n],\"displayTimeUnit\":\"ms\",\"otherData\":{";
    if (laid_end_to_end_) {
      out_ << R"("note":")" << end_to_end << '"';
      stage_.note(end_to_end);
    }
    out_ << "}}\n";
    if (untimed_ > 0)
      stage_.warn(fmt::format("left out {} without a time", counted(untimed_, "record")));
    if (limit_ > 0 && slices_ > limit_) {
      stage_.warn(
          fmt::format("wrote the first {} of {} calls; raise limit for more", limit_, slices_));
    }
  }

 private:
  static constexpr std::string_view opening = R"({"traceEvents":[)";

  /// A record that is no span takes its own time, from its start or else from 0.
  static std::optional<timeline::Span> span_of(const Slice& slice,
                                               const std::optional<timeline::Span>& given) {
    if (given && !given->is_flat) return given;
    const auto interval = timeline::interval_of(slice.start_ms.value_or(0), slice.length_ms());
    return interval ? std::optional(timeline::Span{*interval, true}) : std::nullopt;
  }

  void write_slice(const Slice& slice, const timeline::Span& span) {
    Process& process = process_of(slice);
    const std::int64_t length_ns = span.interval.length_ns();
    const bool has_start = !span.is_flat || slice.start_ms;
    auto [thread, start_ns, opens_thread] =
        has_start ? process.insert(span) : process.append(length_ns);
    if (has_start) start_ns -= origin_of(slice, start_ns);
    if (opens_thread) {
      const std::string_view track = span.track.empty() ? "calls" : span.track;
      write_name("thread_name", process, thread, has_start ? track : end_to_end);
    }
    laid_end_to_end_ = laid_end_to_end_ || !has_start;
    begin_event('X', slice.name.value_or(slice.op.value_or("call")), process, thread);
    append_json_key(out_.buffer(), "cat");
    append_json_text(out_.buffer(), slice.op.value_or("call"));
    out_ << ",\"ts\":" << static_cast<double>(start_ns) / 1000
         << ",\"dur\":" << static_cast<double>(length_ns) / 1000;
  }

  void write_arguments(const Batch& batch, std::size_t row) {
    std::string& text = out_.buffer();
    text += ",\"args\":{";
    for (const auto& [field, index] : arguments_) {
      if (batch[index].is_null(row)) continue;
      append_json_key(text, field.name);
      append_json(text, batch[index].value(row));
    }
    out_ << "}}";
  }

  /// A viewer's doubles cannot hold the nanoseconds since 1970, and it drops negative times. So a
  /// source's clock starts on an hour before its first call; sources that ran together share that
  /// start.
  std::int64_t origin_of(const Slice& slice, std::int64_t start_ns) {
    constexpr std::int64_t hour_ns = 3'600'000'000'000;
    return origins_[origins_.intern(slice.source.value_or(""), [&] {
      const std::int64_t own = std::max<std::int64_t>((start_ns / hour_ns) - 1, 0) * hour_ns;
      const bool ran_together =
          !origins_.empty() && start_ns >= origins_[0] && std::abs(own - origins_[0]) <= hour_ns;
      return ran_together ? origins_[0] : own;
    })];
  }

  Process& process_of(const Slice& slice) {
    std::string name(slice.source.value_or("records"));
    if (slice.scope) name.append(": ").append(*slice.scope);
    if (slice.event.value_or("exec") != "exec") name.append(": ").append(*slice.event);
    return processes_[processes_.intern(name, [&] {
      Process process(processes_.size() + 1);
      write_name("process_name", process, 0, name);
      return process;
    })];
  }

  void write_name(std::string_view kind, const Process& process, std::size_t number,
                  std::string_view name) {
    begin_event('M', kind, process, number);
    out_ << R"(,"args":{"name":)";
    append_json_text(out_.buffer(), name);
    out_ << "}}";
  }

  void begin_event(char phase, std::string_view name, const Process& process, std::size_t number) {
    out_ << (std::exchange(has_events_, true) ? "," : opening) << "\n{\"name\":";
    append_json_text(out_.buffer(), name);
    // Perfetto takes equal thread ids for one thread, whatever their process.
    const std::size_t thread =
        (process.id() * 1000) + (number % 1000) + (number / 1000 * 100'000'000);
    out_ << R"(,"ph":")" << phase << R"(","pid":)" << process.id() << ",\"tid\":" << thread;
  }

  Stage& stage_;
  Output& out_;
  Reader<Slice> reader_;
  timeline::SpanReader spans_;
  std::vector<present::Chosen> arguments_;
  std::int64_t limit_;
  Interner<Process> processes_;
  Interner<std::int64_t> origins_;  // of each source
  std::int64_t slices_ = 0;
  std::int64_t untimed_ = 0;
  bool has_events_ = false;
  bool laid_end_to_end_ = false;
};

}  // namespace
}  // namespace perfhost

PERFHOST_SINK(perfhost::TraceSink)
