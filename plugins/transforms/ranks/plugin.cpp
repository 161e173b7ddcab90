#include <fmt/core.h>

#include <algorithm>
#include <perfhost/transform.hpp>

#include "common/base/phase.hpp"
#include "common/present/straggler.hpp"
#include "common/timeline/recording_steps.hpp"

namespace perfhost::ranks {

using present::Standing;
using present::Verdict;
using timeline::Conduct;

class Ranks {
 public:
  static constexpr About about{
      "ranks", "Finds the rank that the others wait for",
      R"(Gives a record for each rank, with its means per step. It reads the spans of all ranks of one job,
in any format, so give the parser `spans = true`.

The nth collective of a process group is the same on all its ranks. The rank that spends least time
in it came last, and what another spends beyond that is waiting. So the ranks need no common clock.
Ranks whose steps or collectives do not line up are refused, with the first difference.

It holds one input at a time, and then about 120 bytes for each collective of each rank.)"};

  struct Options : PhaseOption {
    std::optional<std::string> step;
    void declare(auto& option) {
      option("step", step, model::step_help);
      PhaseOption::declare(option);
    }
  };

  struct Out {
    std::optional<std::int64_t> rank;
    double step_ms = 0, compute_ms = 0, exposed_comm_ms = 0;
    std::optional<double> wait_ms;
    std::optional<std::int64_t> arrived_last;
    std::optional<bool> is_straggler;
    double exposed_copy_ms = 0, idle_ms = 0;
    std::int64_t collectives = 0;
    std::optional<std::int64_t> steps;
    std::string_view source, scope, answer;

    void declare(auto& column) {
      column("rank", rank);
      column("step_ms", step_ms, "length of a step, or of the recording if it marks none",
             Fold::mean);
      column("compute_ms", compute_ms, "time in which a kernel computes", Fold::mean);
      column("exposed_comm_ms", exposed_comm_ms,
             "time of communication with no computing beside it", Fold::mean);
      column("wait_ms", wait_ms, "time in collectives before the last rank has come", Fold::mean);
      column("arrived_last", arrived_last, "collectives, of all steps, to which it came last",
             Fold::sum);
      column("is_straggler", is_straggler, "whether it waits clearly less than the typical rank");
      column("exposed_copy_ms", exposed_copy_ms, "time in which nothing but a copy runs",
             Fold::mean);
      column("idle_ms", idle_ms, "time in which nothing runs", Fold::mean);
      column("collectives", collectives, "those of all steps that were matched on other ranks");
      column("steps", steps, "the steps that its log marks");
      column("source", source);
      column("scope", scope);
      column("answer", answer, "what all the records come to, for the `lead` of table_sink");
    }
  };

  Ranks(const Options& options, Binder& binder)
      : stage_(binder.stage()),
        reader_(binder, [this](const timeline::Recording& recording) { add(recording); }),
        phase_(Phase::bind<Out>(options, binder)) {
    if (options.step) pattern_.emplace(*options.step);
  }

  void consume(const Batch& batch) {
    if (!phase_.is_merge()) return reader_.consume(batch);
    phase_.for_each_state(batch, [&](StateReader& state) { merge(state); });
  }

  void finish() {
    reader_.finish();
    if (phase_.is_partial()) {
      StateWriter state;
      job_.save_to(state);
      save(state, std::tie(names_, conducts_));
      return Phase::emit(state, stage_);
    }
    if (job_.ranks().empty()) throw Error("there is no execution to measure");
    job_.number_ranks(stage_);
    const Verdict verdict = find_verdict();
    std::vector<Out> records;
    for (std::size_t index = 0; index < conducts_.size(); ++index) {
      records.push_back(record_of(job_.ranks()[index], conducts_[index], verdict.standings[index]));
      records.back().answer = verdict.answer;
    }
    std::ranges::sort(records, {}, &Out::rank);
    Writer<Out> writer;
    for (const Out& record : records) writer.add(record);
    stage_.emit(writer.finish());
  }

 private:
  void add(const timeline::Recording& recording) {
    if (recording.work.empty()) throw Error(explain_no_work(recording));
    const timeline::Steps steps = marked_steps(recording, pattern_);
    if (steps.empty()) {
      stage_.note(
          fmt::format("{} marks no steps, so its times are totals; --step PATTERN says what "
                      "the steps are",
                      recording.name()),
          "unmarked");
    }
    for (const timeline::Device* device : job_.add(recording, steps)) {
      conducts_.push_back(
          conduct_of(recording, *device, steps, job_.ranks()[conducts_.size()], names_));
    }
  }

  void merge(StateReader& state) {
    job_.merge(state);
    const auto names = loaded<std::vector<std::string>>(state);
    for (Conduct& conduct : loaded<std::vector<Conduct>>(state)) {
      for (timeline::Approach& approach : conduct.approaches) {
        for (Id* name : {&approach.kernel, &approach.host}) {
          if (*name != no_id) *name = names_.intern(names.at(*name));
        }
      }
      conducts_.push_back(std::move(conduct));
    }
    StateReader::require(conducts_.size() == job_.ranks().size());
  }

  Verdict find_verdict() const {
    std::vector<timeline::Meeting> meetings;
    try {
      meetings = match_collectives(job_);
    } catch (const timeline::Mismatch& mismatch) {
      throw Error(
          fmt::format("the ranks do not line up: {}. Record the same steps, whole, on every "
                      "rank; `perfhost run steps` reads each by itself",
                      mismatch.what()));
    }
    if (!meetings.empty()) return present::judge(job_, meetings, conducts_, names_);
    return {std::vector<Standing>(conducts_.size()),
            conducts_.size() == 1 ? "One rank cannot show who waits for whom. Give the traces of "
                                    "all ranks, or their folder."
                                  : "These ranks share no collective that makes them meet, so no "
                                    "waiting can be measured."};
  }

  static Out record_of(const timeline::Rank& rank, const Conduct& conduct,
                       const Standing& standing) {
    const auto per_step = [&](std::int64_t ns) {
      return timeline::to_ms(ns) / static_cast<double>(conduct.steps);
    };
    const timeline::Breakdown& total = conduct.total;
    Out out{.rank = rank.number,
            .step_ms = per_step(total.length_ns()),
            .compute_ms = per_step(total.compute_ns),
            .exposed_comm_ms = per_step(total.exposed_comm_ns),
            .exposed_copy_ms = per_step(total.exposed_copy_ns),
            .idle_ms = per_step(total.idle_ns),
            .collectives = standing.meetings,
            .source = rank.source,
            .scope = rank.scope};
    if (rank.steps > 0) out.steps = rank.steps;
    if (standing.meetings == 0) return out;
    out.wait_ms = standing.wait_ms;
    out.arrived_last = standing.arrived_last;
    out.is_straggler = standing.is_straggler;
    return out;
  }

  Stage& stage_;
  std::optional<timeline::StepPattern> pattern_;
  timeline::RecordingReader reader_;
  Phase phase_;
  timeline::Job job_;
  std::vector<Conduct> conducts_;  // for each of the job's ranks
  Interner<std::string> names_;
};

}  // namespace perfhost::ranks

PERFHOST_TRANSFORM(perfhost::ranks::Ranks)
