#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <perfhost/sink.hpp>

#include "common/base/text.hpp"
#include "common/present/chosen.hpp"
#include "common/present/json.hpp"

namespace perfhost {
namespace {

using exporting::append_json;
using exporting::append_json_key;
using exporting::append_json_text;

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

/// Whole nanoseconds, so that a slice ends exactly where the next one starts.
double to_ns(double ms) { return std::round(ms * 1e6); }

/// The slices of one source, scope and event. Viewers refuse slices that partly overlap on one
/// track, so concurrent calls are spread over lanes.
class Process {
 public:
  struct Place {
    std::size_t lane = 0;  ///< 0 is for calls without a timestamp
    double start_ns = 0;
    bool opens_lane = false;
  };

  explicit Process(std::size_t id) : id_(id) {}
  std::size_t id() const { return id_; }

  Place append(double length_ns) {
    const Place place{0, untimed_end_.value_or(0), !untimed_end_};
    untimed_end_ = place.start_ns + length_ns;
    return place;
  }

  Place insert(double start_ns, double length_ns) {
    auto lane = std::ranges::find_if(ends_, [&](double end) { return end <= start_ns + slack_ns; });
    const bool opens_lane = lane == ends_.end() && ends_.size() < most_lanes;
    if (opens_lane) lane = ends_.insert(lane, start_ns);
    if (lane == ends_.end()) lane = std::ranges::min_element(ends_);
    if (*lane <= start_ns + slack_ns) start_ns = std::max(start_ns, *lane);
    *lane = start_ns + length_ns;
    return {static_cast<std::size_t>(lane - ends_.begin()) + 1, start_ns, opens_lane};
  }

 private:
  static constexpr double slack_ns = 1000;  // logs round their timestamps by up to this
  static constexpr std::size_t most_lanes = 256;

  std::size_t id_;
  std::optional<double> untimed_end_;
  std::vector<double> ends_;
};

class TraceSink {
 public:
  static constexpr About about{"trace_sink", "Writes a Chrome trace, which Perfetto opens", R"(
Each record with a time is a slice, named by its `name` or else its `op`, with the `columns` that
are not null as its arguments. Each source, scope and event is a process, and calls that overlap get
tracks of their own.

Records without `start_ms` are laid end to end, on a track whose name says so. One that stands for
many calls lasts as long as they do in one iteration. Viewers hold a trace in memory, so only the
first `limit` slices are written, with a warning if there are more.)"};

  struct Options {
    OutputPath path{"-"};
    std::vector<std::string> columns;
    std::int64_t limit = 1000000;
    void declare(auto& option) {
      option("path", path, exporting::path_help);
      option("columns", columns, "columns that become the arguments of a slice; by default all");
      option("limit", limit, "most slices to write; 0 writes all");
    }
  };

  TraceSink(const Options& options, Binder& binder)
      : stage_(binder.stage()),
        out_(stage_.output(options.path)),
        reader_(binder.reader<Slice>()),
        arguments_(exporting::choose_columns(binder, options.columns)),
        limit_(options.limit) {
    if (limit_ < 0) throw OptionError("limit", "limit cannot be negative; 0 writes all slices");
  }

  void consume(const Batch& batch) {
    const auto slices = reader_.rows(batch);
    Slice slice;
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      if (!slices.read(row, slice) || slice.time_ms < 0 ||
          !std::isfinite(to_ns(slice.length_ms()) + to_ns(slice.start_ms.value_or(0)))) {
        ++untimed_;
      } else if (++slices_ <= limit_ || limit_ == 0) {
        write_slice(slice);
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

  void write_slice(const Slice& slice) {
    Process& process = process_of(slice);
    const double length_ns = to_ns(slice.length_ms());
    const Process::Place place = slice.start_ms
                                     ? process.insert(to_ns(since_origin(slice)), length_ns)
                                     : process.append(length_ns);
    if (place.opens_lane) {
      write_name("thread_name", process, place.lane, place.lane == 0 ? end_to_end : "calls");
    }
    laid_end_to_end_ = laid_end_to_end_ || !slice.start_ms;
    begin_event('X', slice.name.value_or(slice.op.value_or("call")), process, place.lane);
    append_json_key(out_.buffer(), "cat");
    append_json_text(out_.buffer(), slice.op.value_or("call"));
    out_ << ",\"ts\":" << place.start_ns / 1000 << ",\"dur\":" << length_ns / 1000;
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

  /// A double cannot hold the nanoseconds since 1970, and viewers drop negative times. So a
  /// source's clock starts on an hour before its first call; sources that ran together share that
  /// start.
  double since_origin(const Slice& slice) {
    constexpr double hour_ms = 3.6e6;
    const double start_ms = *slice.start_ms;
    const double own = std::max(std::floor(start_ms / hour_ms) - 1, 0.0) * hour_ms;
    if (!first_origin_) first_origin_ = own;
    const bool together = start_ms >= *first_origin_ && std::fabs(own - *first_origin_) <= hour_ms;
    const std::string source(slice.source.value_or(""));
    return start_ms - origins_.try_emplace(source, together ? *first_origin_ : own).first->second;
  }

  Process& process_of(const Slice& slice) {
    std::string name(slice.source.value_or("records"));
    if (slice.scope) name.append(": ").append(*slice.scope);
    if (slice.event.value_or("exec") != "exec") name.append(": ").append(*slice.event);
    const auto [entry, is_new] = processes_.try_emplace(name, processes_.size() + 1);
    if (is_new) write_name("process_name", entry->second, 0, name);
    return entry->second;
  }

  void write_name(std::string_view kind, const Process& process, std::size_t lane,
                  std::string_view name) {
    begin_event('M', kind, process, lane);
    out_ << R"(,"args":{"name":)";
    append_json_text(out_.buffer(), name);
    out_ << "}}";
  }

  void begin_event(char phase, std::string_view name, const Process& process, std::size_t lane) {
    out_ << (std::exchange(has_events_, true) ? "," : opening) << "\n{\"name\":";
    append_json_text(out_.buffer(), name);
    // Perfetto takes equal thread ids for one thread, whatever their process.
    const std::size_t thread = (process.id() * 1000) + lane;
    out_ << R"(,"ph":")" << phase << R"(","pid":)" << process.id() << ",\"tid\":" << thread;
  }

  Stage& stage_;
  Output& out_;
  Reader<Slice> reader_;
  std::vector<exporting::Chosen> arguments_;
  std::int64_t limit_;
  std::map<std::string, Process> processes_;
  std::map<std::string, double> origins_;
  std::optional<double> first_origin_;
  std::int64_t slices_ = 0;
  std::int64_t untimed_ = 0;
  bool has_events_ = false;
  bool laid_end_to_end_ = false;
};

}  // namespace
}  // namespace perfhost

PERFHOST_SINK(perfhost::TraceSink)
