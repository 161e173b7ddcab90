// find_schedule(): which of the things that repeat in a log is the iteration.
#include <algorithm>
#include <cmath>
#include <perfhost/model/operations.hpp>
#include <perfhost/text.hpp>

#include "common/base/statistics.hpp"
#include "common/timeline/consensus.hpp"
#include "common/timeline/schedule.hpp"

namespace perfhost::timeline {
namespace {

bool is_placed(const Position& place) { return place.position > 0; }

// With less detail, unrelated calls look alike: a sweep of GEMM sizes would be one kernel repeated.
bool is_varied_enough(Symbols pattern, const std::vector<bool>& is_landmark, Detail detail) {
  std::vector<std::int32_t> distinct(pattern.begin(), pattern.end());
  std::sort(distinct.begin(), distinct.end());
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  if (detail != Detail::no_matmul_sizes) return detail == Detail::exact || distinct.size() >= 2;
  return std::count_if(distinct.begin(), distinct.end(),
                       [&](std::int32_t symbol) { return is_landmark[symbol]; }) >= 3;
}

double covered_share(const Schedule& schedule) {
  return share(std::ranges::count_if(schedule.places, is_placed), schedule.places.size());
}

// Set-up may be most of a log, but it then runs the same problems as the iterations do.
bool is_convincing(const Schedule& schedule, const Calls& calls, const Alphabet& alphabet) {
  if (covered_share(schedule) >= convincing_share) return true;
  std::vector<bool> is_repeated(calls.kernels.size());
  std::vector<std::size_t> uses(calls.kernels.size());
  for (std::size_t call = 0; call < calls.sequence.size(); ++call) {
    const std::int32_t kernel = calls.sequence[call];
    ++uses[kernel];
    if (schedule.places[call].position > 0) is_repeated[alphabet.problem[kernel]] = true;
  }
  std::size_t main = 0;
  std::size_t familiar = 0;
  for (std::size_t kernel = 0; kernel < uses.size(); ++kernel) {
    if (!model::multiplies(calls.kernels[kernel].op)) continue;
    main += uses[kernel];
    if (is_repeated[alphabet.problem[kernel]]) familiar += uses[kernel];
  }
  return share(familiar, main) >= convincing_share;
}

// After other work, such as tuning. Unlike a block inside a model, it lasts to the end of the log.
bool is_plausible(const Schedule& schedule) {
  const auto& places = schedule.places;
  const auto after_last = std::find_if(places.rbegin(), places.rend(), is_placed) - places.rbegin();
  return covered_share(schedule) > 0.5 && schedule.iterations >= 3 && schedule.period >= 2 &&
         after_last < schedule.period + (std::ssize(places) / 50);
}

/// The strays among the iterations, and the lines that those have lost.
std::int64_t count_faults(const Schedule& schedule) {
  const auto& places = schedule.places;
  const auto first = std::ranges::find_if(places, is_placed);
  const auto end = std::find_if(places.rbegin(), places.rend(), is_placed).base();
  const std::int64_t placed = std::ranges::count_if(places, is_placed);
  return (end - first - placed) + ((schedule.iterations * schedule.period) - placed);
}

/// Looks at the calls in one level of detail.
class Search {
 public:
  Search(const Calls& calls, Detail detail, std::int64_t min_iterations)
      : calls_(calls),
        detail_(detail),
        min_iterations_(min_iterations),
        alphabet_(alphabet_of(calls.kernels, detail)),
        spelled_(detail == Detail::exact ? std::vector<std::int32_t>() : spell(calls, alphabet_)),
        symbols_(detail == Detail::exact ? calls.sequence : spelled_),
        is_landmark_(calls.kernels.size()) {
    for (std::size_t kernel = 0; kernel < calls.kernels.size(); ++kernel)
      is_landmark_[alphabet_.symbol[kernel]] = calls.kernels[kernel].op != model::op::reorder;
  }

  std::optional<Schedule> find() const {
    std::optional<Schedule> exact = by_run(longest_repetition(symbols_));
    const bool is_sound = exact && convinces(*exact);
    if (is_sound && count_faults(*exact) == 0) return shortest(std::move(*exact));
    std::optional<Schedule> voted = by_consensus();
    if (!voted || !convinces(*voted))
      return exact ? std::optional(shortest(std::move(*exact))) : std::nullopt;
    // Under faults, all that repeats exactly may be a block of the model.
    const bool is_voted_better = !is_sound || (voted->period > exact->period * 3 / 2
                                                   ? !is_iteration(*exact, *voted)
                                                   : voted->period * 3 / 2 > exact->period &&
                                                         voted->iterations > exact->iterations);
    return shortest(std::move(is_voted_better ? *voted : *exact));
  }

  bool convinces(const Schedule& schedule) const {
    return is_convincing(schedule, calls_, alphabet_);
  }

  /// A kernel whose shape changes looks like a lost line and a stray, until less detail is taken.
  bool improves_on(const Schedule& own, const Schedule& finer) const {
    if (own.period * 3 / 2 <= finer.period || 2 * count_faults(own) >= count_faults(finer))
      return false;
    return own.period <= finer.period * 3 / 2 || !is_iteration(finer, own);
  }

 private:
  std::optional<Schedule> schedule_of(std::vector<Position> places, Symbols pattern) const {
    Schedule schedule{.places = std::move(places),
                      .period = std::ssize(pattern),
                      .shapes_vary = detail_ != Detail::exact};
    const auto last = std::find_if(schedule.places.rbegin(), schedule.places.rend(), is_placed);
    if (last == schedule.places.rend() || last->iteration < 2) return std::nullopt;
    schedule.iterations = last->iteration;
    const Symbols tail = symbols_.last(last - schedule.places.rbegin());
    schedule.is_cut = !tail.empty() && std::ranges::mismatch(tail, pattern).in1 == tail.end();
    return schedule;
  }

  std::optional<Schedule> by_run(const std::optional<Repetition>& run) const {
    if (!run || !is_varied_enough(symbols_.subspan(run->begin, run->period), is_landmark_, detail_))
      return std::nullopt;
    const std::size_t boundary = first_boundary(symbols_, *run, is_landmark_);
    return schedule_of(mark_iterations(symbols_, boundary, run->period),
                       symbols_.subspan(boundary, run->period));
  }

  std::optional<Schedule> by_consensus() const {
    const auto found = find_consensus(symbols_, calls_.kernels.size());
    if (!found || !is_varied_enough(found->pattern, is_landmark_, detail_)) return std::nullopt;
    return schedule_of(mark_iterations(symbols_, found->pattern, found->starts), found->pattern);
  }

  /// Strays that recur at even distances make a long period, within which the true one repeats.
  Schedule shortest(Schedule outer) const {
    const auto begin = static_cast<std::size_t>(std::ranges::find_if(outer.places, is_placed) -
                                                outer.places.begin());
    auto run = longest_repetition(symbols_.subspan(begin, outer.period));
    if (!run || run->length() * 3 < static_cast<std::size_t>(outer.period)) return outer;
    run = {run->begin + begin, run->end + begin, run->period};
    std::optional<Schedule> inner = by_run(run);
    return inner && is_iteration(*inner, outer) ? std::move(*inner) : outer;
  }

  /// Whether `inner` is the iteration and the rest is occasional work, or else a block of a model.
  bool is_iteration(const Schedule& inner, const Schedule& outer) const {
    constexpr double rare = 0.02;
    // Programs evaluate or save at round numbers of steps. Models have up to 126 blocks, in
    // multiples of 2 or 4.
    constexpr std::int64_t round_steps = 50;
    constexpr std::int64_t most_blocks = 128;
    constexpr std::int64_t most_microbatches = 16;

    std::vector<bool> is_inner(is_landmark_.size());
    for (std::size_t call = 0; call < symbols_.size(); ++call) {
      if (is_placed(inner.places[call])) is_inner[symbols_[call]] = true;
    }
    std::size_t in_outer = 0;
    std::size_t extra = 0;
    bool has_landmark = false;  // of its own, such as a model's head
    bool has_forward = false;
    bool has_backward = false;
    for (std::size_t call = 0; call < symbols_.size(); ++call) {
      if (!is_placed(outer.places[call])) continue;
      ++in_outer;
      if (!is_placed(inner.places[call])) {
        ++extra;
        has_landmark = has_landmark || (is_landmark_[symbols_[call]] && !is_inner[symbols_[call]]);
      } else if (outer.places[call].iteration == 1) {
        const std::string& direction = calls_.kernels[calls_.sequence[call]].direction;
        has_forward = has_forward || direction.starts_with("forward");
        has_backward = has_backward || direction.starts_with("backward");
      }
    }
    if (2 * extra > in_outer) return false;
    if (outer.iterations < min_iterations_) return true;
    const std::int64_t repeats =
        std::max(std::llround(share(in_outer - extra, outer.iterations * inner.period)), 1LL);
    // A model runs all of its blocks each time, so two runs of it would not leave some over.
    const bool leaves_blocks_over = outer.iterations == 2 && inner.iterations % repeats != 0;
    if (share(extra, in_outer) <= rare && (!has_landmark || leaves_blocks_over)) return true;
    return inner.period > 1 && (repeats % round_steps == 0 || repeats > most_blocks ||
                                (has_forward && has_backward && repeats > most_microbatches));
  }

  const Calls& calls_;
  Detail detail_;
  std::int64_t min_iterations_;
  Alphabet alphabet_;
  std::vector<std::int32_t> spelled_;
  Symbols symbols_;
  std::vector<bool> is_landmark_;
};

/// A device may copy thousands of times between two of its kernels.
bool repeats_only_copies(const Schedule& schedule, const Calls& calls) {
  bool has_other_work = false;
  for (std::size_t call = 0; call < calls.sequence.size(); ++call) {
    if (calls.kernels[calls.sequence[call]].op == model::op::transfer) continue;
    if (is_placed(schedule.places[call])) return false;
    has_other_work = true;
  }
  return has_other_work;
}

}  // namespace

std::optional<Schedule> find_schedule(const Calls& calls, std::int64_t min_iterations) {
  std::optional<Schedule> best, plausible;
  for (const Detail detail : details) {
    const Search search(calls, detail, min_iterations);
    std::optional<Schedule> schedule = search.find();
    if (!schedule || repeats_only_copies(*schedule, calls)) continue;
    if (!search.convinces(*schedule)) {
      if (detail == Detail::exact && is_plausible(*schedule)) plausible = std::move(schedule);
      continue;
    }
    if (!best || search.improves_on(*schedule, *best)) best = std::move(schedule);
    if (count_faults(*best) == 0) break;
  }
  return best ? best : plausible;
}

}  // namespace perfhost::timeline
