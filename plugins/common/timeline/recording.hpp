// The spans of one process, gathered from a stream of records of any format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <perfhost/binder.hpp>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/interner.hpp"
#include "common/base/long_list.hpp"
#include "common/timeline/alphabet.hpp"
#include "common/timeline/spans.hpp"

namespace perfhost::timeline {

/// The three classes into which a device's busy time is split.
enum class Activity : std::uint8_t { compute, communication, copy };

/// What many spans have in common. Empty text is null.
struct SpanFacts : KernelFacts {
  std::string scope, impl, category, process_group, group_ranks;
  std::optional<double> flops, bytes, peak_gflops;
  std::optional<double> time_factor;  ///< what a change would multiply its time by
  std::optional<std::int64_t> message_bytes, group_size;
  Activity activity = Activity::compute;

  /// What the log calls it.
  const std::string& label() const { return !name.empty() ? name : !op.empty() ? op : impl; }
};

struct Event {
  Interval interval;
  double own_ms = 0;                      ///< without the spans within it
  std::int64_t record = 0;                ///< its place in the stream, from 0
  std::optional<std::int64_t> iteration;  ///< as the log or an earlier stage states it
  Id facts = 0;
  Id track = 0;
  /// Among the host's events: the one around it, or for work on a device the one that launched it.
  Id cause = no_id;
  SpanKind kind = SpanKind::op;
};

/// A record that has no place in time, such as a row of a summary.
struct UnplacedRecord {
  Id facts = 0;
  std::int64_t calls = 1;
  std::optional<double> time_ms;
};

/// What ran on one device, or on the CPU of a log that has no device.
struct Device {
  std::string scope;
  std::vector<Id> work;  ///< among Recording::work, by their starts
};

struct Recording {
  std::string source;
  std::string process;  ///< the scope, less a last `host` or `device N`
  std::optional<std::int64_t> rank, world_size;
  std::string library;

  Interner<SpanFacts> facts;
  Interner<std::string> tracks;  ///< their names
  LongList<Event> host;
  /// By their starts: kernels, copies and fills, or on a CPU its calls. Each of those is also among
  /// the host's events, as its own cause.
  std::vector<Event> work;
  std::vector<Device> devices;
  bool is_cpu = true;
  std::vector<UnplacedRecord> unplaced;  ///< only those of communication
  std::int64_t unplaced_count = 0;       ///< of any kind

  const SpanFacts& facts_of(const Event& event) const { return facts[event.facts]; }
  /// Null if the log does not have it.
  const Event* launch_of(const Event& event) const {
    return event.cause != no_id ? &host[event.cause] : nullptr;
  }
  /// For messages: "run.json", or "run.log (rank 1)".
  std::string name() const;
};

/// Why a recording has no work, and what to record instead.
std::string explain_no_work(const Recording& recording);

/// Whether most work begins before its launch, so that the device's clock cannot be the host's.
bool clocks_disagree(const Recording& recording);

/// The time in which a thread waits for its next batch of data, or makes it.
Union data_loading(const Recording& recording);
bool loads_data(const Event& event, const SpanFacts& facts);

/// The records of a source are not together.
struct ScatteredSource : Error {
  using Error::Error;
};

/// Holds one source at a time, so memory does not grow with the number of ranks.
class RecordingReader {
 public:
  using Receiver = std::function<void(const Recording&)>;

  /// `receive` is called for each process of a source once the next source begins. Records of
  /// another `event` are passed over.
  RecordingReader(const Binder& binder, Receiver receive, std::string_view event = "exec");

  /// Throws ScatteredSource.
  void consume(const Batch& batch);
  void finish();

 private:
  struct KernelRow : SpanFacts {
    std::string source, event, library;
    std::optional<std::int64_t> rank, world_size;
    void declare(auto& column);
  };

  struct CallRow {
    std::optional<double> time_ms;
    std::optional<std::int64_t> calls, iteration;
    void declare(auto& column);
  };

  /// A recording whose spans still know each other by their ids.
  struct Draft {
    Recording recording;
    std::vector<std::pair<std::int64_t, Id>> host_by_id;
    LongList<std::optional<std::int64_t>> host_causes, work_causes;
  };

  struct KnownKernel {
    Draft* draft = nullptr;  ///< null for a record that is no execution
    Id facts = 0;
    bool is_on_device = false;
    Id track = no_id;  ///< of its last call
    std::string_view track_name = {};
  };

  KnownKernel learn(KernelRow row);
  void add(KnownKernel& kernel, const std::optional<Span>& span, const CallRow& call);
  static void complete(Draft& draft);

  Reader<KernelRow> kernels_;
  Reader<CallRow> calls_;
  SpanReader spans_;
  Receiver receive_;
  std::string event_;
  std::string source_;
  std::set<std::string> earlier_sources_;
  Interner<Draft> drafts_;
  std::int64_t records_ = 0;
};

}  // namespace perfhost::timeline
