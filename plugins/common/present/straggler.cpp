#include "common/present/straggler.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/statistics.hpp"
#include "common/base/text.hpp"
#include "common/present/readable.hpp"

namespace perfhost::present {
namespace {

using timeline::Approach;
using timeline::Conduct;
using timeline::Meeting;
using timeline::to_ms;

/// A straggler makes the typical rank wait at least this share of a step longer than it does
/// itself.
constexpr double min_lead_share = 0.03;
/// A rank whose lead is this share of the largest is a straggler too.
constexpr double like_lead_share = 0.9;

class Judge {
 public:
  Judge(const timeline::Job& job, std::span<const Meeting> meetings,
        std::span<const Conduct> conducts, const Interner<std::string>& names)
      : ranks_(job.ranks()),
        meetings_(meetings),
        conducts_(conducts),
        names_(names),
        standings_(ranks_.size()) {
    for (const Meeting& meeting : meetings) {
      for (const Meeting::Arrival& arrival : meeting.arrivals) {
        Standing& standing = standings_[arrival.rank];
        ++standing.meetings;
        standing.wait_ms += per_step(wait_ns(meeting, arrival));
      }
      // Where all take equally long, nobody was last.
      const auto waited = [&](const Meeting::Arrival& arrival) {
        return wait_ns(meeting, arrival) > 0;
      };
      if (std::ranges::any_of(meeting.arrivals, waited)) ++standings_[meeting.last].arrived_last;
    }
    for (Id rank = 0; rank < ranks_.size(); ++rank) {
      if (standings_[rank].meetings > 0) by_wait_.push_back(rank);
    }
    std::ranges::stable_sort(by_wait_, {}, [&](Id rank) { return standings_[rank].wait_ms; });
  }

  Verdict verdict() && {
    std::vector<double> waits_ms;
    std::vector<double> steps_ms;
    for (const Id rank : by_wait_) {
      if (rank != by_wait_.front()) waits_ms.push_back(standings_[rank].wait_ms);
      steps_ms.push_back(per_step(conducts_[rank].total.length_ns()));
    }
    const double typical_ms = median(waits_ms).value_or(0);
    const double lead_ms = typical_ms - standings_[by_wait_.front()].wait_ms;
    const bool stands_out = lead_ms > min_lead_share * median(steps_ms).value_or(0);
    std::vector<Id> stragglers;
    for (const Id rank : by_wait_) {
      Standing& standing = standings_[rank];
      standing.is_straggler = stands_out && standing.arrived_last > 0 &&
                              typical_ms - standing.wait_ms >= like_lead_share * lead_ms;
      if (standing.is_straggler) stragglers.push_back(rank);
    }
    std::string answer = stragglers.empty() ? acquittal() : charge(stragglers, typical_ms);
    return {std::move(standings_), std::move(answer), lead_ms};
  }

 private:
  /// What the straggler and a typical other rank did before some collectives, in a mean step.
  struct Contrast {
    double own_ms = 0;
    double others_ms = 0;

    double excess_ms() const { return own_ms - others_ms; }
  };

  double per_step(std::int64_t ns) const {
    return to_ms(ns) / static_cast<double>(conducts_.front().steps);
  }
  const char* unit() const { return ranks_.front().steps > 0 ? "a step" : "in all"; }

  std::int64_t wait_ns(const Meeting& meeting, const Meeting::Arrival& arrival) const {
    return ranks_[arrival.rank].collectives[arrival.collective].run.length_ns() -
           meeting.transfer_ns;
  }

  const Approach& approach_of(const Meeting::Arrival& arrival) const {
    return conducts_[arrival.rank].approaches[arrival.collective];
  }

  /// The median over the ranks that did not come last.
  double typical(const Meeting& meeting, auto ns_of) const {
    std::vector<double> samples;
    for (const Meeting::Arrival& arrival : meeting.arrivals) {
      if (arrival.rank != meeting.last) samples.push_back(per_step(ns_of(arrival)));
    }
    return median(samples).value_or(0);
  }

  std::string acquittal() const {
    return fmt::format("No rank stands out as late: each waits {} to {} {}, over {}.",
                       duration(standings_[by_wait_.front()].wait_ms),
                       duration(standings_[by_wait_.back()].wait_ms), unit(),
                       counted(meetings_.size(), "collective"));
  }

  std::string charge(const std::vector<Id>& stragglers, double typical_ms) const {
    constexpr std::size_t max_named = 8;
    const Id first = stragglers.front();
    const Standing& standing = standings_[first];
    std::vector<std::string> others;
    for (std::size_t i = 1; i < std::min(stragglers.size(), max_named); ++i) {
      others.push_back(ranks_[stragglers[i]].name());
    }
    if (stragglers.size() > max_named)
      others.push_back(fmt::format("{} more", stragglers.size() - max_named));
    const Id patient = by_wait_.back();
    const std::string longest = standings_[patient].wait_ms > typical_ms
                                    ? fmt::format(", and {} {}", ranks_[patient].name(),
                                                  duration(standings_[patient].wait_ms))
                                    : "";
    return join_nonempty(
        {fmt::format("Rank {} is the straggler: it comes last to {} of {}. It waits {} {}, the "
                     "typical rank {}{}.",
                     ranks_[first].number.value_or(0), standing.arrived_last,
                     counted(standing.meetings, "collective"), duration(standing.wait_ms), unit(),
                     duration(typical_ms), longest),
         cause(first), others.empty() ? "" : fmt::format("About as late: {}.", join(others))},
        "\n");
  }

  std::string cause(Id straggler) const {
    Contrast compute;
    Contrast copy;
    Contrast idle;
    double caused_ms = 0;
    timeline::TimeByName kernels;
    timeline::TimeByName host;
    for (const Meeting& meeting : meetings_) {
      if (meeting.last != straggler) continue;
      const Approach& own =
          approach_of(*std::ranges::find(meeting.arrivals, straggler, &Meeting::Arrival::rank));
      caused_ms += typical(meeting, [&](const auto& arrival) { return wait_ns(meeting, arrival); });
      for (const auto& [contrast, part] : {std::pair{&compute, &Approach::compute_ns},
                                           {&copy, &Approach::copy_ns},
                                           {&idle, &Approach::idle_ns}}) {
        contrast->own_ms += per_step(own.*part);
        contrast->others_ms += typical(meeting, [&, member = part](const auto& arrival) {
          return approach_of(arrival).*member;
        });
      }
      kernels.add(names_[own.kernel], own.kernel_ns);
      host.add(names_[own.host], own.host_ns);
    }
    const auto naming = [&](const timeline::TimeByName& times, std::string_view lead) {
      const auto [name, ns] = times.largest();
      return ns > 0 ? fmt::format("; {} {} for at least {}", lead, in_quotes(name, 70),
                                  duration(per_step(ns)))
                    : "";
    };
    const auto sentence = [&](std::string_view what, const Contrast& contrast,
                              std::string_view detail) {
      return fmt::format("On its way to them it {} for {}, against {} on the typical rank{}.", what,
                         duration(contrast.own_ms), duration(contrast.others_ms), detail);
    };
    const double excess_ms = std::max({compute.excess_ms(), copy.excess_ms(), idle.excess_ms()});
    std::string idling = sentence("is idle", idle, naming(host, "its host is in"));
    if (compute.excess_ms() + copy.excess_ms() + idle.excess_ms() < caused_ms / 2) {
      return fmt::format(
          "{} That does not explain its delay of {}: it was late already, as when it "
          "begins its step after the others.",
          idle.own_ms > compute.own_ms ? idling : sentence("computes", compute, ""),
          duration(caused_ms));
    }
    if (excess_ms == idle.excess_ms()) return idling;
    return excess_ms == copy.excess_ms()
               ? sentence("copies", copy, "")
               : sentence("computes", compute, naming(kernels, "it runs"));
  }

  const std::vector<timeline::Rank>& ranks_;
  std::span<const Meeting> meetings_;
  std::span<const Conduct> conducts_;
  const Interner<std::string>& names_;
  std::vector<Standing> standings_;
  std::vector<Id> by_wait_;  // the ranks that meet others, the one that waits least first
};

}  // namespace

Verdict judge(const timeline::Job& job, std::span<const Meeting> meetings,
              std::span<const Conduct> conducts, const Interner<std::string>& names) {
  return Judge(job, meetings, conducts, names).verdict();
}

}  // namespace perfhost::present
