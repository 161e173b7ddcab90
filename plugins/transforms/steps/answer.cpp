#include "answer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include "common/base/text.hpp"
#include "common/present/readable.hpp"

namespace perfhost::steps {
namespace {

/// Of a step, the part that is worth explaining.
constexpr double notable_share = 0.1;

/// Rounds shares that add up to 1 so that they add up to 100: by the largest remainders.
std::array<int, 4> in_whole_percent(const std::array<double, 4>& shares) {
  std::array<int, 4> whole{};
  std::array<double, 4> remainders{};
  int missing = 100;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    missing -= whole[i] = static_cast<int>(100 * shares[i]);
    remainders[i] = (100 * shares[i]) - whole[i];
  }
  for (; missing > 0; --missing) {
    const auto largest =
        static_cast<std::size_t>(std::ranges::max_element(remainders) - remainders.begin());
    ++whole[largest];
    remainders[largest] = -1;
  }
  return whole;
}

class Answer {
 public:
  Answer(std::span<const StepFigures> steps, bool lacks_warmup)
      : steps_(steps), lacks_warmup_(lacks_warmup) {
    for (const StepFigures& step : steps) {
      sum_.add(step.parts);
      arithmetic_.add(step.arithmetic);
      sources_.insert(step.source);
      devices_.emplace(step.source, step.scope);
      if (step.rank) ranks_.insert(*step.rank);
    }
  }

  std::string text() const {
    const auto is_like_first = [&](const StepFigures& step) {
      return step.is_cpu == steps_.front().is_cpu &&
             step.number.has_value() == steps_.front().number.has_value();
    };
    if ((sources_.size() > 1 && ranks_.size() < sources_.size()) ||
        !std::ranges::all_of(steps_, is_like_first)) {
      return fmt::format(
          "The steps of these {} take {}. For the causes, give one log or the ranks of one job; "
          "`perfhost run compare` compares two runs.",
          counted(sources_.size(), "log"), range());
    }
    return join_nonempty({composition(), idleness(), communication(), utilisation()}, "\n");
  }

 private:
  std::string mean(std::int64_t total_ns) const {
    return present::duration(timeline::to_ms(total_ns) / static_cast<double>(steps_.size()));
  }

  double share(std::int64_t ns) const {
    return static_cast<double>(ns) /
           static_cast<double>(std::max<std::int64_t>(sum_.length_ns(), 1));
  }

  std::string range() const {
    const auto length_ms = [](const StepFigures& step) {
      return timeline::to_ms(step.parts.length_ns());
    };
    const auto [shortest, longest] = std::ranges::minmax_element(steps_, {}, length_ms);
    return fmt::format("{} to {}", present::duration(length_ms(*shortest)),
                       present::duration(length_ms(*longest)));
  }

  std::string composition() const {
    std::vector<std::string> parts;
    constexpr std::array names{"compute", "exposed communication", "exposed copies", "idle"};
    const auto percent = in_whole_percent({share(sum_.compute_ns), share(sum_.exposed_comm_ns),
                                           share(sum_.exposed_copy_ns), share(sum_.idle_ns)});
    for (std::size_t i = 0; i < names.size() && sum_.length_ns() > 0; ++i) {
      if (percent[i] > 0) parts.push_back(fmt::format("{}% {}", percent[i], names[i]));
    }
    std::string spread;
    if (steps_.size() > 1) {
      const bool are_ranks = ranks_.size() == devices_.size();
      spread =
          fmt::format(" on average{} ({}{})", lacks_warmup_ ? " after warm-up" : "", range(),
                      devices_.size() > 1
                          ? " on " + counted(devices_.size(), are_ranks               ? "rank"
                                                              : steps_.front().is_cpu ? "scope"
                                                                                      : "device")
                          : "");
    }
    return fmt::format("{} {}{}{}{}.",
                       steps_.front().number ? "A step takes" : "The recorded work spans",
                       mean(sum_.length_ns()), spread, parts.empty() ? "" : ": ", join(parts));
  }

  /// "It spends 8 ms of that in 'load', and 2 ms in the operator 'aten::to'."
  std::string host_code() const {
    std::vector<std::string> places;
    for (const auto& [entry, kind] : {std::pair{sum_.host.ranges.largest(), ""},
                                      {sum_.host.operators.largest(), "the operator "}}) {
      if (static_cast<double>(entry.ns) >= notable_share * static_cast<double>(sum_.idle_host_ns) &&
          entry.ns > 0)
        places.push_back(
            fmt::format("{} in {}{}", mean(entry.ns), kind, in_quotes(entry.name, 70)));
    }
    return places.empty() ? ""
                          : fmt::format("Meanwhile the host spends {}.", join(places, ", and "));
  }

  std::string idleness() const {
    if (share(sum_.idle_ns) < notable_share) return {};
    if (steps_.front().is_cpu) {
      return join_nonempty(
          {fmt::format("For {} no logged call runs.", mean(sum_.idle_ns)), host_code()}, " ");
    }
    const std::int64_t late_ns = sum_.idle_host_ns - sum_.host.blocked_ns;
    const std::int64_t queued_ns = sum_.idle_other_ns - sum_.idle_unknown_ns;
    const std::pair<std::int64_t, std::string> causes[]{
        {late_ns, join_nonempty({"it waits for the host to launch work.", host_code()}, " ")},
        {sum_.host.blocked_ns,
         "the host is blocked on the device, so the trace lacks what ran then."},
        {sum_.idle_gap_ns,
         "it is between two queued kernels; fewer and larger ones would save that."},
        {queued_ns,
         "its next work is queued, and waits for something that the trace does not show."},
        {sum_.idle_unknown_ns,
         "the trace has no launch for the next work, so it does not show why."}};
    const auto& [ns, cause] =
        *std::ranges::max_element(causes, {}, [](const auto& each) { return each.first; });
    return fmt::format("The device is idle for {}. For {} of that {}", mean(sum_.idle_ns), mean(ns),
                       cause);
  }

  std::string communication() const {
    if (share(sum_.exposed_comm_ns) < notable_share) return {};
    return fmt::format(
        "Computing hides {:.0f}% of the {} of communication. `perfhost run collectives` lists it, "
        "and "
        "`perfhost run ranks` says how much is waiting for other ranks.",
        100 * (1 - (share(sum_.exposed_comm_ns) / share(sum_.comm_ns))), mean(sum_.comm_ns));
  }

  std::string utilisation() const {
    const auto mfu_pct = arithmetic_.mfu_pct(timeline::to_ms(sum_.length_ns()));
    if (!mfu_pct) return {};
    const double uncounted_pct = arithmetic_.without_flops_pct().value_or(0);
    if (uncounted_pct >= 99.5) return {};
    if (uncounted_pct < 0.5) return fmt::format("MFU is {}.", present::percentage(*mfu_pct));
    const std::string heaviest = arithmetic_.without_flops.heaviest(arithmetic_.kernel_ms);
    return fmt::format(
        "MFU is {}, without the {:.0f}% of the computing that has no flops counted{}{}.",
        present::percentage(*mfu_pct), uncounted_pct, heaviest.empty() ? "" : ", such as ",
        heaviest);
  }

  std::span<const StepFigures> steps_;
  bool lacks_warmup_;
  timeline::Breakdown sum_;
  Arithmetic arithmetic_;
  std::set<std::string_view> sources_;
  std::set<std::pair<std::string_view, std::string_view>> devices_;
  std::set<std::int64_t> ranks_;
};

}  // namespace

std::string answer_for(std::span<const StepFigures> steps, bool lacks_warmup) {
  return Answer(steps, lacks_warmup).text();
}

}  // namespace perfhost::steps
