#include <fmt/core.h>

#include <algorithm>
#include <perfhost/model/collectives.hpp>
#include <perfhost/transform.hpp>
#include <set>

#include "common/base/phase.hpp"
#include "common/base/text.hpp"
#include "common/present/readable.hpp"
#include "common/timeline/recording_steps.hpp"
#include "tally.hpp"

namespace perfhost::collectives {

class Collectives {
 public:
  static constexpr About about{
      "collectives", "Gives the time and bandwidth of communication, by kind, size and group",
      R"(Reads the records whose `category` is `communication`, in any format, and gives the heaviest
first. With the spans of several ranks it matches each collective as `ranks` does, and the bandwidths
are those of the transfer alone. Otherwise a time includes the wait for other ranks, and the
bandwidths are lower bounds.

`algbw_gbps` is the whole buffer over the time. `busbw_gbps` is that times 2(n-1)/n for an all-reduce
of n ranks, and times (n-1)/n for an all-gather, a reduce-scatter or an all-to-all, as in nccl-tests.)"};

  struct Options : PhaseOption {
    bool optional = false;
    void declare(auto& option) {
      option("optional", optional,
             "as one part of a report: a log without communication gives nothing");
      PhaseOption::declare(option);
    }
  };

  struct Out {
    Kind kind;
    std::int64_t calls = 0;
    std::optional<double> time_ms, transfer_ms, algbw_gbps, busbw_gbps;
    std::optional<double> total_ms, min_ms, max_ms, min_algbw_gbps;
    std::string_view source, scope, answer;

    void declare(auto& column) {
      column("op", kind.op);
      column("message_bytes", kind.message_bytes);
      column("group_size", kind.group_size);
      column("calls", calls, "calls on one rank");
      column("time_ms", time_ms, "mean time that a rank spends in one, waiting included");
      column("transfer_ms", transfer_ms, "mean time of the rank that came last; null with one rank",
             Fold::mean);
      column("algbw_gbps", algbw_gbps,
             "message_bytes over transfer_ms, or else over time_ms, in GB/s", Fold::rate);
      column("busbw_gbps", busbw_gbps,
             "the rate that each link carries, to set against the hardware's", Fold::rate);
      column("total_ms", total_ms, "time of all calls on one rank");
      column("min_ms", min_ms);
      column("max_ms", max_ms);
      column("min_algbw_gbps", min_algbw_gbps, "message_bytes over the slowest call's time",
             Fold::min);
      column("impl", kind.kernel, "the kernel, where the log does not say what kind it is");
      column("source", source);
      column("scope", scope);
      column("answer", answer, "what all the records come to, for the `lead` of table_sink");
    }
  };

  Collectives(const Options& options, Binder& binder)
      : is_optional_(options.optional),
        stage_(binder.stage()),
        reader_(binder, [this](const timeline::Recording& recording) { add(recording); }),
        phase_(Phase::bind<Out>(options, binder)) {}

  void consume(const Batch& batch) {
    if (!phase_.is_merge()) return reader_.consume(batch);
    phase_.for_each_state(batch, [&](StateReader& state) { merge(state); });
  }

  void finish() {
    reader_.finish();
    if (phase_.is_partial()) return Phase::emit(state(), stage_);
    if (!job_.ranks().empty() && add_job(tally_, job_, meetings()))
      stage_.note(
          "the logs name no process group; as all ranks meet, the group is taken to be the whole "
          "job");
    if (tally_.empty() && is_optional_) return;
    if (tally_.empty()) {
      throw Error(fmt::format(
          "{} no communication; record a rank of a distributed job, with its kernels",
          sources_.size() == 1 ? printable(*sources_.begin()) + " has" : "these logs have"));
    }
    std::vector<Out> records;
    for (const auto& [kind, times] : tally_) records.push_back(record_of(kind, times));
    std::ranges::stable_sort(records, std::greater(), &Out::total_ms);
    const std::string answer = answer_for(records);
    Writer<Out> writer;
    for (Out& record : records) {
      if (sources_.size() == 1) record.source = *sources_.begin();
      if (scopes_.size() == 1) record.scope = *scopes_.begin();
      record.answer = answer;
      writer.add(record);
    }
    stage_.emit(writer.finish());
  }

 private:
  void add(const timeline::Recording& recording) {
    sources_.insert(recording.source);
    for (const timeline::Device* device :
         job_.add(recording, marked_steps(recording, std::nullopt))) {
      scopes_.insert(device->scope);
    }
    if (recording.unplaced.empty()) return;
    const Id rank = --last_table_;
    for (const auto& [id, calls, time_ms] : recording.unplaced) {
      const timeline::SpanFacts& facts = recording.facts[id];
      scopes_.insert(facts.scope);
      tally_[kind_of(collective_op(facts), facts.message_bytes, facts.group_size, facts.label())]
          .add(rank, calls, time_ms);
    }
  }

  StateWriter state() const {
    StateWriter state;
    job_.save_to(state);
    save(state, std::tuple(sources_, scopes_, no_id - last_table_, tally_.size()));
    for (const auto& [kind, times] : tally_)
      save(state << kind.op, std::tie(kind.message_bytes, kind.group_size, kind.kernel, times));
    return state;
  }

  void merge(StateReader& state) {
    job_.merge(state);
    for (auto* names : {&sources_, &scopes_}) {
      for (std::string& name : loaded<std::vector<std::string>>(state))
        names->insert(std::move(name));
    }
    const Id earlier_tables = no_id - last_table_;
    last_table_ -= loaded<Id>(state);
    for (std::uint64_t left = state.word(); left > 0; --left) {
      Kind kind{timeline::load_collective_op(state)};
      auto rest = std::tie(kind.message_bytes, kind.group_size, kind.kernel);
      load(state, rest);
      tally_[kind].add_tables(loaded<Times>(state), earlier_tables);
    }
  }

  std::vector<timeline::Meeting> meetings() {
    if (job_.ranks().size() == 1) return {};
    try {
      job_.number_ranks(stage_);
    } catch (const Error&) {
      if (is_optional_) return {};  // the logs are not the ranks of one job
      throw;
    }
    try {
      return match_collectives(job_);
    } catch (const timeline::Mismatch& mismatch) {
      stage_.warn(fmt::format("the ranks do not line up, so waiting counts as transfer: {}",
                              mismatch.what()));
      return {};
    }
  }

  static Out record_of(const Kind& kind, const Times& times) {
    Out out{.kind = kind, .min_ms = times.min_ms, .max_ms = times.max_ms};
    for (const auto& [rank, calls] : times.calls_by_rank) out.calls = std::max(out.calls, calls);
    if (times.timed_calls == 0) return out;
    out.time_ms = times.total_ms / static_cast<double>(times.timed_calls);
    out.total_ms = times.total_ms / static_cast<double>(times.calls_by_rank.size());
    if (times.matched_calls > 0)
      out.transfer_ms = times.transfer_ms / static_cast<double>(times.matched_calls);
    const auto gbps = [&](std::optional<double> ms) -> std::optional<double> {
      if (!kind.message_bytes || !(ms > 0)) return std::nullopt;
      return static_cast<double>(*kind.message_bytes) / ms.value_or(1) / 1e6;
    };
    out.algbw_gbps = gbps(out.transfer_ms ? out.transfer_ms : out.time_ms);
    out.min_algbw_gbps = gbps(out.max_ms);
    const auto factor = model::bus_factor(kind.op, kind.group_size);
    if (out.algbw_gbps && factor) out.busbw_gbps = *out.algbw_gbps * *factor;
    return out;
  }

  std::string answer_for(const std::vector<Out>& records) const {
    const Out& heaviest = records.front();
    if (!heaviest.total_ms) return "The log has no times for its collectives.";
    double total_ms = 0;
    double wait_ms = 0;
    std::set<Id> ranks;
    for (const auto& [kind, times] : tally_) {
      total_ms += times.total_ms;
      wait_ms += times.wait_ms;
      for (const auto& [rank, calls] : times.calls_by_rank) ranks.insert(rank);
    }
    const bool is_matched =
        std::ranges::any_of(records, [](const Out& out) { return out.transfer_ms.has_value(); });
    const auto& size = heaviest.kind.message_bytes;
    const auto& rate = heaviest.busbw_gbps ? heaviest.busbw_gbps : heaviest.algbw_gbps;
    return join_nonempty(
        {fmt::format(
             "Communication takes {}{}. The largest part, {}, is {}{}{}.",
             present::duration(total_ms / static_cast<double>(ranks.size())),
             ranks.size() > 1 ? " a rank" : "", present::duration(*heaviest.total_ms),
             heaviest.kind.op == model::op::communication ? "of an unknown kind" : heaviest.kind.op,
             size ? " of " + present::bytes(static_cast<double>(*size)) : "",
             rate ? fmt::format(", at {} GB/s{}", present::three_digits(*rate),
                                heaviest.busbw_gbps ? " on the bus" : "")
                  : ""),
         is_matched && total_ms > 0
             ? fmt::format("{:.0f}% of it all is waiting for other ranks; `perfhost run ranks` "
                           "says for which.",
                           100 * wait_ms / total_ms)
             : "These times include any wait for other ranks, so the rates are lower bounds.",
         size ? ""
              : "The log does not give that size; PyTorch does with record_shapes=True, outside "
                "graphs."},
        "\n");
  }

  bool is_optional_;
  Stage& stage_;
  timeline::RecordingReader reader_;
  Phase phase_;
  timeline::Job job_;
  Tally tally_;
  std::set<std::string> sources_, scopes_;
  Id last_table_ = no_id;  // a log without spans counts as a rank, numbered from the top
};

}  // namespace perfhost::collectives

PERFHOST_TRANSFORM(perfhost::collectives::Collectives)
