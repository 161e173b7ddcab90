#include "answer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "common/base/scopes.hpp"
#include "common/base/text.hpp"
#include "common/present/readable.hpp"

namespace perfhost::compare {
namespace {

using present::duration;
using present::signed_duration;

bool is_host(const Judgement& whole) { return split_scope(whole.layers.either().scope).is_host; }
std::string sentence(const std::string& text) {
  return text.empty() ? text : to_upper(text.substr(0, 1)) + text.substr(1) + '.';
}

/// "from 1.00 ms to 2.00 ms (+100.0%, noise 3.1%)"
std::string from_to(const Timing& timing, bool with_noise) {
  std::string text =
      fmt::format("from {} to {}", duration(timing.before.best_ms), duration(timing.after.best_ms));
  const auto change = timing.change_pct();
  const auto noise = with_noise ? timing.noise_pct() : std::nullopt;
  return change ? fmt::format("{} ({:+.1f}%{})", text, *change,
                              noise ? fmt::format(", noise {:.1f}%", *noise) : "")
                : text;
}

std::string kernels_clause(const Judgement& whole) {
  return fmt::format("the {} time went {}", is_host(whole) ? "host's" : "kernels'",
                     from_to(whole.kernels, whole.ground == Ground::kernels));
}

std::string step_clause(const Judgement& whole) {
  return "the step went " + from_to(*whole.step, true);
}

/// "slower: the step went from..."
std::string conclusion(const Judgement& whole) {
  const std::string ground = whole.ground == Ground::step      ? step_clause(whole)
                             : whole.ground == Ground::kernels ? kernels_clause(whole)
                                                               : whole.reason;
  if (whole.verdict == Verdict::same)
    return fmt::format("same, within {:g}%: {}", 100 * whole.threshold, ground);
  return fmt::format("{}: {}", name_of(whole.verdict), ground);
}

std::string what_moved(const Judgement& whole) {
  if (whole.ground != Ground::step || whole.verdict == Verdict::same ||
      whole.verdict == Verdict::inconclusive)
    return {};
  const auto [part, delta_ms] = whole.step->moved_most();
  return fmt::format("{} moved most, by {}",
                     noun_for(part, split_scope(whole.layers.either().scope).is_device),
                     signed_duration(delta_ms));
}

std::string work_and_speed(const comparison::Change& change) {
  const auto calls = [](double count, const char* verb, double ms) {
    return count >= 0.5 ? fmt::format("{} {} ({})", counted(std::llround(count), "call"), verb,
                                      signed_duration(ms))
                        : "";
  };
  std::string work = join_nonempty({calls(change.added_calls, "added", change.added_ms),
                                    calls(change.removed_calls, "removed", -change.removed_ms)},
                                   " and ");
  if (work.empty() || change.common_before_ms <= 0) return work;
  return fmt::format("{}; the calls in common changed by {} ({:+.1f}%)", work,
                     signed_duration(change.common_after_ms - change.common_before_ms),
                     100 * (change.speed_ratio() - 1));
}

std::string figures(const Judgement& whole) {
  if (whole.ground == Ground::none) return {};
  return join_nonempty(
      {sentence(what_moved(whole)),
       whole.step && whole.ground != Ground::step ? sentence(step_clause(whole)) : "",
       whole.totals_compare && whole.ground != Ground::kernels ? sentence(kernels_clause(whole))
                                                               : "",
       sentence(whole.totals_compare ? work_and_speed(whole.change) : whole.reason)},
      " ");
}

std::string other_kernel(const Row& row) {
  constexpr std::size_t longest = 60;
  if (row.before_impl.empty() || row.after_impl.empty() || row.before_impl == row.after_impl)
    return {};
  if (row.before_impl.size() + row.after_impl.size() > longest)
    return "The largest change came with another kernel.";
  return fmt::format("The largest change came with {} in place of {}.", row.after_impl,
                     row.before_impl);
}

/// Hosts are left out, since they follow their devices.
std::string tally(const std::vector<Judgement>& all) {
  std::map<Verdict, std::size_t, std::greater<>> counts;
  std::size_t total = 0;
  for (const Judgement& whole : all) {
    if (is_host(whole)) continue;
    ++counts[whole.verdict];
    ++total;
  }
  if (total < 2) return {};
  std::string text;
  for (const auto& [verdict, count] : counts)
    append_item(text, ", ", fmt::format("{} {}", count, name_of(verdict)));
  return fmt::format("That is the gravest of {} totals: {}.", total, text);
}

std::string sampling_note(const Timing& kernels, double threshold) {
  const bool before_is_single = kernels.before.sampled_ms < kernels.before.best_ms / 2;
  const bool after_is_single = kernels.after.sampled_ms < kernels.after.best_ms / 2;
  if (before_is_single && after_is_single)
    return fmt::format(
        "with one sample per side noise is unknown, so the {:g}% threshold alone decides",
        100 * threshold);
  if (!before_is_single && !after_is_single) return {};
  return fmt::format("the {} run has one sample per layer, which is set against the other's best",
                     before_is_single ? "first" : "second");
}

std::string noise_warning(const char* which, const Measure& run, const Part& part) {
  if (!run.is_noisy()) return {};
  const double share_pct = 100 * run.unsettled_ms / run.best_ms;
  if (part.runs > 1) {
    return fmt::format(
        "the {} side is noisy: {:.0f}% of its time is in layers whose best no other run came "
        "within 10% of; record more runs",
        which, share_pct);
  }
  return fmt::format(
      "the {} run is noisy: {:.0f}% of its time is in layers that seldom came within 10% of their "
      "best; record more iterations, on a quiet machine",
      which, share_pct);
}

void warn_of(const Judgement& whole, const std::string& label, const Reporter& reporter) {
  std::vector<std::string> warnings = whole.warnings;
  if (!is_host(whole) || whole.ground != Ground::step) {
    warnings.push_back(noise_warning("first", whole.kernels.before, *whole.pair->before.part));
    warnings.push_back(noise_warning("second", whole.kernels.after, *whole.pair->after.part));
  }
  if (std::ranges::none_of(whole.basis.matches, [](const comparison::Match& match) {
        return match.is_pair() && !match.is_reorder();
      }))
    warnings.emplace_back(
        "no layer is in both runs, so only their totals compare; set `on` to match layers by other "
        "columns");
  for (const std::string& warning : warnings) {
    // Many ranks would say the same.
    if (!warning.empty()) reporter.warn(label + warning, warning.substr(0, 24).c_str());
  }
}

}  // namespace

const Judgement& foremost(const std::vector<Judgement>& all) {
  return *std::ranges::max_element(all, {}, [](const Judgement& whole) {
    const bool only_follows = is_host(whole) && whole.ground == Ground::step;
    return std::tuple(!only_follows, whole.verdict,
                      std::fabs(whole.step ? whole.step->delta_ms() : whole.kernels.delta_ms()));
  });
}

std::string answer_for(const Judgement& lead, const Row& largest_change,
                       const std::vector<Judgement>& all) {
  const PartPair& pair = *lead.pair;
  const auto file = [](const Side& side) { return side.part != nullptr ? side.source : "nothing"; };
  const std::string& scope = lead.layers.either().scope;
  return join_nonempty(
      {sentence(conclusion(lead)),
       join_nonempty({figures(lead), other_kernel(largest_change)}, " "), sentence(lead.machine),
       "Before: " + file(pair.before),
       "After: " + part_name(file(pair.after), all.size() > 1 ? scope : ""), tally(all)},
      "\n");
}

void report(const std::vector<Judgement>& all, const Rules& rules, bool conclusions,
            const Reporter& reporter) {
  for (const Judgement& whole : all) {
    const std::string label =
        all.size() > 1 ? part_name(whole.pair->either().source, whole.layers.either().scope) + ": "
                       : "";
    if (!whole.pair->is_pair() || whole.verdict == Verdict::incomplete) {
      reporter.warn(label + conclusion(whole));
      continue;
    }
    warn_of(whole, label, reporter);
    if (const std::string note = sampling_note(whole.kernels, rules.layer_threshold); !note.empty())
      reporter.note(note);
    if (!conclusions) continue;
    if (!whole.machine.empty()) reporter.note(label + whole.machine);
    reporter.note(label + join_nonempty({conclusion(whole), what_moved(whole)}, "; "));
  }
}

}  // namespace perfhost::compare
