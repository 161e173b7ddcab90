#include "common/timeline/recording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/model/classify.hpp>
#include <utility>

#include "common/base/lenient_reader.hpp"
#include "common/base/scopes.hpp"
#include "common/base/sorting.hpp"
#include "common/base/text.hpp"

namespace perfhost::timeline {
namespace {

Activity activity_of(const SpanFacts& facts) {
  const auto category = model::category_named(facts.category);
  if (category == model::Category::transfer ||
      model::is_copy(facts.impl.empty() ? facts.name : facts.impl))
    return Activity::copy;
  return category == model::Category::communication ? Activity::communication : Activity::compute;
}

/// Stands for a number that may be null, as a part of a key.
std::string_view key_of(const auto& number) { return number ? key_bytes(*number) : ""; }

bool is_cpu_work(const Event& event, const SpanFacts& facts) {
  return event.kind == SpanKind::op && facts.op != model::op::runtime &&
         facts.category != name_of(model::Category::wait);
}

void group_by_device(Recording& recording) {
  sort_runs(recording.work, [](const Event& event) { return event.interval.start_ns; });
  Interner<Device> devices;
  for (Id index = 0; index < recording.work.size(); ++index) {
    const std::string& scope = recording.facts_of(recording.work[index]).scope;
    devices[devices.intern(scope, [&] { return Device{scope}; })].work.push_back(index);
  }
  std::ranges::move(devices, std::back_inserter(recording.devices));
  std::ranges::sort(recording.devices, {}, [](const Device& device) {
    return std::pair(device.scope.size(), std::string_view(device.scope));
  });
}

}  // namespace

std::string Recording::name() const { return part_name(source, process); }

std::string explain_no_work(const Recording& recording) {
  if (recording.unplaced_count == 0) return recording.name() + " has no operator or kernel";
  return fmt::format("{} has no timestamps; {}", recording.name(),
                     recording.library == "onednn"
                         ? "record it with ONEDNN_VERBOSE_TIMESTAMP=1"
                         : "record a trace, as with torch.profiler, or give each call a start_ms");
}

bool clocks_disagree(const Recording& recording) {
  // Profilers align the two clocks only to within some microseconds.
  constexpr std::int64_t tolerance_ns = 100'000;
  const auto early = std::ranges::count_if(recording.work, [&](const Event& work) {
    const Event* launch = recording.launch_of(work);
    return launch != nullptr && work.interval.start_ns + tolerance_ns < launch->interval.start_ns;
  });
  return early > std::ssize(recording.work) / 2;
}

bool loads_data(const Event& event, const SpanFacts& facts) {
  return event.kind == SpanKind::annotation && facts.label().starts_with("enumerate(Data");
}

Union data_loading(const Recording& recording) {
  Union time;
  for (const Event& event : recording.host) {
    if (loads_data(event, recording.facts_of(event))) time.add(event.interval);
  }
  return time;
}

void RecordingReader::KernelRow::declare(auto& column) {
  column("source", source);
  column("scope", scope);
  column("event", event);
  column("library", library);
  column("rank", rank);
  column("world_size", world_size);
  column("engine", engine);
  column("op", op);
  column("native_op", native_op);
  column("name", name);
  column("impl", impl);
  column("direction", direction);
  column("shape", shape);
  column("category", category);
  column("flops", flops);
  column("bytes", bytes);
  column("time_factor", time_factor, "");
  column("peak_gflops", peak_gflops);
  column("message_bytes", message_bytes);
  column("group_size", group_size);
  column("process_group", process_group);
  column("group_ranks", group_ranks);
}

void RecordingReader::CallRow::declare(auto& column) {
  column("time_ms", time_ms);
  column("calls", calls);
  column("iteration", iteration);
}

RecordingReader::RecordingReader(const Binder& binder, Receiver receive, std::string_view event)
    : kernels_(lenient_reader<KernelRow>(binder)),
      calls_(lenient_reader<CallRow>(binder)),
      spans_(binder),
      receive_(std::move(receive)),
      event_(event) {}

void RecordingReader::consume(const Batch& batch) {
  const auto kernels = kernels_.rows(batch);
  const auto calls = calls_.rows(batch);
  const auto spans = spans_.rows(batch);
  const bool repeats = batch.all_per_kernel(kernels_.columns());
  std::vector<std::optional<KnownKernel>> known(repeats ? batch.kernels() : 1);
  for (std::size_t row = 0; row < batch.rows(); ++row, ++records_) {
    const std::size_t key = repeats ? batch.key(row) : 0;
    if (!repeats || !known[key]) {
      KernelRow kernel;
      kernels.read(row, kernel);
      if (kernel.source != source_) {
        finish();
        std::ranges::fill(known, std::nullopt);
      }
      known[key] = learn(std::move(kernel));
    }
    if (known[key]->draft == nullptr) continue;
    CallRow call;
    calls.read(row, call);
    add(*known[key], spans[row], call);
  }
}

void RecordingReader::finish() {
  if (!drafts_.empty()) earlier_sources_.insert(source_);
  for (Draft& draft : drafts_) {
    complete(draft);
    receive_(draft.recording);
  }
  drafts_.clear();
}

RecordingReader::KnownKernel RecordingReader::learn(KernelRow row) {
  source_ = row.source;
  if (earlier_sources_.contains(source_)) {
    throw ScatteredSource(fmt::format("{} comes twice; name it once, and keep its records together",
                                      printable(source_)));
  }
  if ((row.event.empty() ? "exec" : row.event) != event_) return {};
  const ScopeParts scope = split_scope(row.scope);
  Draft& draft = drafts_[drafts_.intern({scope.process, key_of(row.rank)}, [&] {
    return Draft{{row.source, std::string(scope.process), row.rank, row.world_size, row.library}};
  })];
  const bool is_on_device = scope.is_device;
  const Id facts = draft.recording.facts.intern(
      {row.scope, row.engine, row.op, row.native_op, row.name, row.impl, row.direction, row.shape,
       row.category, row.process_group, row.group_ranks, key_of(row.flops), key_of(row.bytes),
       key_of(row.time_factor), key_of(row.peak_gflops), key_of(row.message_bytes),
       key_of(row.group_size)},
      [&] {
        row.activity = activity_of(row);
        return SpanFacts(std::move(row));
      });
  return {&draft, facts, is_on_device};
}

void RecordingReader::add(KnownKernel& kernel, const std::optional<Span>& span,
                          const CallRow& call) {
  Draft& draft = *kernel.draft;
  Recording& recording = draft.recording;
  const SpanFacts& facts = recording.facts[kernel.facts];
  if (!span) {
    ++recording.unplaced_count;
    if (facts.activity == Activity::communication)
      recording.unplaced.push_back({kernel.facts, call.calls.value_or(1), call.time_ms});
    return;
  }
  const bool is_work = span->kind == SpanKind::device || (span->is_flat && kernel.is_on_device);
  if (kernel.track == no_id || kernel.track_name != span->track) {
    kernel.track_name = span->track;
    kernel.track = recording.tracks.intern({facts.scope, span->track},
                                           [&] { return std::string(span->track); });
  }
  const Event event{.interval = span->interval,
                    .own_ms = call.time_ms.value_or(to_ms(span->interval.length_ns())),
                    .record = records_,
                    .iteration = call.iteration,
                    .facts = kernel.facts,
                    .track = kernel.track,
                    .kind = is_work ? SpanKind::device : span->kind};
  if (is_work) {
    recording.work.push_back(event);
    draft.work_causes.push_back(span->launch);
    return;
  }
  if (span->id) draft.host_by_id.emplace_back(*span->id, static_cast<Id>(recording.host.size()));
  recording.host.push_back(event);
  draft.host_causes.push_back(span->parent);
}

void RecordingReader::complete(Draft& draft) {
  Recording& recording = draft.recording;
  auto& by_id = draft.host_by_id;
  sort_runs(by_id, std::identity());
  const auto host_with = [&](std::int64_t id) {
    // Parsers number their spans one by one.
    const std::uint64_t guess =
        static_cast<std::uint64_t>(id) - static_cast<std::uint64_t>(by_id.front().first);
    if (guess < by_id.size() && by_id[guess].first == id &&
        (guess == 0 || by_id[guess - 1].first != id))
      return by_id[guess].second;
    const auto found = std::ranges::lower_bound(by_id, std::pair(id, Id{0}));
    return found != by_id.end() && found->first == id ? found->second : no_id;
  };
  const auto link = [&](auto& events, const auto& ids) {
    for (std::size_t index = 0; index < events.size() && !by_id.empty(); ++index) {
      if (ids[index]) events[index].cause = host_with(*ids[index]);
    }
  };
  link(recording.host, draft.host_causes);
  link(recording.work, draft.work_causes);
  recording.is_cpu = recording.work.empty();
  for (Id index = 0; recording.is_cpu && index < recording.host.size(); ++index) {
    const Event& call = recording.host[index];
    if (is_cpu_work(call, recording.facts_of(call)))
      recording.work.emplace_back(call).cause = index;
  }
  group_by_device(recording);
}

}  // namespace perfhost::timeline
