#include "timelines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "common/base/statistics.hpp"
#include "common/base/text.hpp"
#include "common/present/straggler.hpp"
#include "common/timeline/recording_steps.hpp"
#include "step_rule.hpp"

namespace perfhost::advisor {
namespace {

std::string kernel_key(const auto& kernel) {
  return join({kernel.name, kernel.impl, kernel.shape}, "\n");
}

}  // namespace

Timelines::Timelines(const Options& options, const Reporter& reporter, Report& report)
    : options_(options), reporter_(reporter), report_(report) {
  if (options.step) pattern_.emplace(*options.step);
}

void Timelines::add(const timeline::Recording& recording) {
  if (recording.work.empty()) return;
  const timeline::Steps steps = steps_or_whole(recording, pattern_, options_.iterations);
  if (steps.empty()) return;
  std::optional<timeline::Replay> replay;
  try {
    replay.emplace(recording, steps);
  } catch (const timeline::Unreplayable& refusal) {
    reporter_.note(
        fmt::format("{} has no step_gain_ms, since {}", recording.name(), refusal.what()),
        "unreplayable");
  }
  const timeline::HostActivity host(recording);
  const std::size_t first = first_steady_step(steps);
  const timeline::Interval window{steps.all()[first].interval.start_ns,
                                  steps.all().back().interval.end_ns};
  for (const timeline::Device& device : recording.devices) {
    report_.add_part(recording.source, device.scope, recording.rank);
    if (clocks_disagree(recording) || window.length_ns() <= 0) continue;
    const timeline::DeviceTimeline time(recording, device, host);
    const StepView view{recording,
                        steps,
                        device,
                        time,
                        replay ? &*replay : nullptr,
                        window,
                        steps.all().size() - first,
                        time.within(window)};
    for (const StepRule& rule : step_rules) {
      auto finding = is_among(rule.name, options_.skip) ? std::nullopt : rule.find(view);
      const double share_pct = finding ? 100 * finding->ms_at_stake / view.step_ms() : 0;
      if (!finding || share_pct < options_.min_share_pct) continue;
      report_.add({rule.name, Entry::Kind::step, finding->ms_at_stake, share_pct, finding->gain_ms,
                   std::move(finding->evidence), std::move(finding->advice), recording.source,
                   device.scope, recording.rank});
    }
  }
  const auto job_rank = static_cast<Id>(conducts_.size());
  if (recording.rank) {
    // Ranks are matched by their marks alone: each might find other repeats.
    const timeline::Steps marked = marked_steps(recording, pattern_);
    for (const timeline::Device* device : job_.add(recording, marked))
      conducts_.push_back(
          conduct_of(recording, *device, marked, job_.ranks()[conducts_.size()], names_));
  }
  if (replay && kept_.size() < max_replays)
    keep(recording, steps, std::move(*replay), recording.rank ? job_rank : no_id);
}

void Timelines::keep(const timeline::Recording& recording, const timeline::Steps& steps,
                     timeline::Replay replay, Id job_rank) {
  Kept& kept = kept_.emplace_back(
      Kept{recording.source, recording.devices.front().scope, std::move(replay)});
  kept.job_rank = job_rank;
  std::vector<Id> kernel_of_facts;
  for (const timeline::SpanFacts& facts : recording.facts)
    kernel_of_facts.push_back(kept.step_ms_of_kernel.intern(kernel_key(facts), [] { return 0.0; }));
  for (std::size_t index = 0; index < recording.work.size(); ++index) {
    const Id kernel =
        kept.kernel_of_work.emplace_back(kernel_of_facts[recording.work[index].facts]);
    if (steps.of_work(index) >= static_cast<timeline::StepIndex>(first_steady_step(steps)))
      kept.step_ms_of_kernel[kernel] +=
          recording.work[index].own_ms / static_cast<double>(kept.replay.step_count());
  }
}

const Timelines::Kept* Timelines::kept_for(const Workload& workload) const {
  const auto kept = std::ranges::find_if(kept_, [&](const Kept& each) {
    return each.source == workload.first().source && each.scope == workload.first().scope;
  });
  return kept != kept_.end() ? &*kept : nullptr;
}

double Timelines::backlog_ms(const Workload& workload) const {
  const Kept* const kept = kept_for(workload);
  return kept != nullptr ? kept->replay.backlog_ms() : 0;
}

// A kernel's saving is spread over all its calls in the step.
std::optional<double> Timelines::gain_ms(const Workload& workload, const Claims& claims) const {
  const Kept* const kept = kept_for(workload);
  if (kept == nullptr) return std::nullopt;
  std::vector<double> factors(kept->step_ms_of_kernel.size(), 1);
  for (const Claim& claim : claims) {
    const Id kernel = kept->step_ms_of_kernel.find(kernel_key(*claim.step->layer));
    if (kernel != no_id && kept->step_ms_of_kernel[kernel] > 0)
      factors[kernel] =
          std::max(factors[kernel] - (claim.ms / kept->step_ms_of_kernel[kernel]), 0.0);
  }
  const double after_ms = kept->replay.predict_ms(
      {.work_factor = [&](Id work) { return factors[kept->kernel_of_work[work]]; }});
  return std::max(kept->replay.step_ms() - after_ms, 0.0);
}

/// The typical other rank's, if the collectives that the straggler comes last to took only their
/// transfer.
std::optional<double> Timelines::gain_without_waiting(std::span<const timeline::Meeting> meetings,
                                                      Id straggler) const {
  std::vector<double> gains_ms;
  for (const Kept& kept : kept_) {
    if (kept.job_rank == no_id || kept.job_rank == straggler) continue;
    std::vector<double> factors(kept.kernel_of_work.size(), 1);
    for (const timeline::Meeting& meeting : meetings) {
      const auto arrival =
          std::ranges::find(meeting.arrivals, kept.job_rank, &timeline::Meeting::Arrival::rank);
      if (meeting.last != straggler || arrival == meeting.arrivals.end()) continue;
      const timeline::Collective& own =
          job_.ranks()[kept.job_rank].collectives[arrival->collective];
      if (own.run.length_ns() > 0)
        factors[own.work] =
            static_cast<double>(meeting.transfer_ns) / static_cast<double>(own.run.length_ns());
    }
    gains_ms.push_back(kept.replay.step_ms() - kept.replay.predict_ms({.work_factor = [&](Id work) {
      return factors[work];
    }}));
  }
  return median(gains_ms);
}

void Timelines::find_straggler() {
  if (conducts_.size() < 2 || is_among(straggler_rule, options_.skip)) return;
  std::vector<timeline::Meeting> meetings;
  try {
    job_.number_ranks(reporter_);
    meetings = match_collectives(job_);
  } catch (const Error& mismatch) {
    return reporter_.note(fmt::format(
        "no straggler can be named, since the ranks do not line up: {}", mismatch.what()));
  }
  if (meetings.empty()) return;
  present::Verdict verdict = present::judge(job_, meetings, conducts_, names_);
  const auto first =
      std::ranges::min_element(verdict.standings, {}, [](const present::Standing& standing) {
        return std::pair(!standing.is_straggler, standing.wait_ms);
      });
  if (!first->is_straggler) return;
  const auto straggler = static_cast<Id>(first - verdict.standings.begin());
  const timeline::Rank& rank = job_.ranks()[straggler];
  const double step_ms = timeline::to_ms(conducts_[straggler].total.length_ns()) /
                         static_cast<double>(conducts_[straggler].steps);
  std::ranges::replace(verdict.answer, '\n', ' ');
  report_.add({straggler_rule, Entry::Kind::straggler, verdict.lead_ms,
               100 * verdict.lead_ms / step_ms, gain_without_waiting(meetings, straggler),
               std::move(verdict.answer),
               fmt::format("Start with {}, since the others wait for it: `perfhost run advise` on "
                           "its trace alone says what to fix "
                           "there. Check that it has no more data or duties than the rest, such as "
                           "logging, and cores of its own.",
                           rank.name()),
               rank.source, rank.scope, rank.number});
}

}  // namespace perfhost::advisor
