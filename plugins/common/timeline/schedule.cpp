#include "common/timeline/schedule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <perfhost/model/operations.hpp>

#include "common/base/text.hpp"

namespace perfhost::timeline {
namespace {

// A block of ResNet-152 fills 69% of a single iteration, so this is a little above.
constexpr double convincing_share = 0.8;

double share(std::size_t part, std::size_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

std::vector<std::int32_t> spell(const Calls& calls, const Alphabet& alphabet) {
  std::vector<std::int32_t> symbols(calls.sequence.size());
  std::transform(calls.sequence.begin(), calls.sequence.end(), symbols.begin(),
                 [&](std::int32_t kernel) { return alphabet.symbol[kernel]; });
  return symbols;
}

// With less detail, unrelated calls look alike: a sweep of GEMM sizes would be one kernel repeated.
bool is_varied_enough(Symbols pattern, const std::vector<bool>& is_landmark, Detail detail) {
  std::vector<std::int32_t> distinct(pattern.begin(), pattern.end());
  std::sort(distinct.begin(), distinct.end());
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  if (detail != Detail::no_matmul_sizes) return detail == Detail::exact || distinct.size() >= 2;
  return std::count_if(distinct.begin(), distinct.end(),
                       [&](std::int32_t symbol) { return is_landmark[symbol]; }) >= 3;
}

std::optional<Schedule> schedule_at(const Calls& calls, const Alphabet& alphabet, Detail detail) {
  std::vector<std::int32_t> spelled;
  if (detail != Detail::exact) spelled = spell(calls, alphabet);
  const Symbols symbols = detail == Detail::exact ? calls.sequence : spelled;
  const auto run = longest_repetition(symbols);
  if (!run) return std::nullopt;

  std::vector<bool> is_landmark(calls.kernels.size());
  for (std::size_t kernel = 0; kernel < calls.kernels.size(); ++kernel) {
    is_landmark[alphabet.symbol[kernel]] = calls.kernels[kernel].op != model::op::reorder;
  }
  if (!is_varied_enough(symbols.subspan(run->begin, run->period), is_landmark, detail)) {
    return std::nullopt;
  }
  Schedule schedule{
      .places = mark_iterations(symbols, first_boundary(symbols, *run, is_landmark), run->period),
      .period = static_cast<std::int64_t>(run->period),
      .shapes_vary = detail != Detail::exact};
  for (const Position& place : schedule.places) {
    schedule.iterations = std::max<std::int64_t>(schedule.iterations, place.iteration);
  }
  return schedule;
}

double covered_share(const Schedule& schedule) {
  return share(schedule.iterations * schedule.period, schedule.places.size());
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
  const auto after_last = std::find_if(places.rbegin(), places.rend(),
                                       [](const Position& place) { return place.position > 0; }) -
                          places.rbegin();
  return covered_share(schedule) > 0.5 && schedule.iterations >= 3 && schedule.period >= 2 &&
         after_last < schedule.period + (std::ssize(places) / 50);
}

std::vector<std::int64_t> count_uses(Symbols symbols, std::size_t kinds) {
  std::vector<std::int64_t> uses(kinds);
  for (const std::int32_t symbol : symbols) ++uses[symbol];
  return uses;
}

// The most detailed spelling in which nearly all calls divide evenly, else the exact one.
std::vector<std::int32_t> spell_evenly(const Calls& calls, std::int64_t count) {
  for (const Detail detail : details) {
    std::vector<std::int32_t> symbols = spell(calls, alphabet_of(calls.kernels, detail));
    std::size_t even = 0;
    for (const std::int64_t uses : count_uses(symbols, calls.kernels.size())) {
      if (uses % count == 0) even += uses;
    }
    if (share(even, symbols.size()) >= convincing_share) return symbols;
  }
  return calls.sequence;
}

}  // namespace

std::optional<Schedule> find_schedule(const Calls& calls) {
  std::optional<Schedule> plausible;
  for (const Detail detail : details) {
    const Alphabet alphabet = alphabet_of(calls.kernels, detail);
    auto schedule = schedule_at(calls, alphabet, detail);
    if (!schedule || schedule->iterations < 2) continue;
    if (is_convincing(*schedule, calls, alphabet)) return schedule;
    if (detail == Detail::exact && is_plausible(*schedule)) plausible = std::move(schedule);
  }
  return plausible;
}

Schedule regroup(Schedule found, std::int64_t count) {
  // The first block hides in the set-up if it ran with extra calls.
  const bool one_hidden = found.places.front().position == 0 && found.iterations % count != 0;
  const std::int64_t blocks =
      std::max<std::int64_t>((found.iterations + (one_hidden ? 1 : 0)) / count, 1);
  const std::int64_t iterations = std::min(count, found.iterations / blocks);
  const std::int64_t left_over = found.iterations - (iterations * blocks);
  bool started = false;
  for (Position& place : found.places) {
    const std::int64_t block = place.iteration - 1 - left_over;
    started = started || block >= 0;
    if (!started) place = {};
    if (place.position == 0) continue;
    place = {static_cast<std::int32_t>((block / blocks) + 1),
             static_cast<std::int32_t>(((block % blocks) * found.period) + place.position)};
  }
  found.iterations = iterations;
  found.period *= blocks;
  return found;
}

Schedule follow_marks(const Calls& calls, std::span<const std::int32_t> iterations,
                      std::int64_t count) {
  Calls marked{calls.kernels};
  for (std::size_t call = 0; call < iterations.size(); ++call) {
    if (iterations[call] > 0) marked.sequence.push_back(calls.sequence[call]);
  }
  const std::vector<std::int32_t> symbols = spell_evenly(marked, count);
  std::map<std::pair<std::int32_t, std::int32_t>, std::size_t> seen;  // by iteration and symbol
  std::vector<std::vector<std::int32_t>> positions(calls.kernels.size());
  Schedule schedule{.iterations = count, .shapes_vary = symbols != marked.sequence};
  schedule.places.reserve(iterations.size());
  for (auto symbol = symbols.begin(); const std::int32_t iteration : iterations) {
    Position& place = schedule.places.emplace_back(Position{iteration});
    if (iteration <= 0) continue;
    std::vector<std::int32_t>& known = positions[*symbol];
    const std::size_t nth = seen[{iteration, *symbol++}]++;
    if (nth == known.size()) known.push_back(static_cast<std::int32_t>(++schedule.period));
    place.position = known[nth];
  }
  return schedule;
}

Error too_few_calls(std::string_view log, std::size_t calls, std::int64_t iterations) {
  return Error(fmt::format("{} has {}, too few for iterations = {}; lower it or leave it out", log,
                           counted(calls, "record"), iterations));
}

Schedule deal_out(const Calls& calls, std::int64_t count) {
  const std::vector<std::int32_t> symbols = spell_evenly(calls, count);
  const std::vector<std::int64_t> uses = count_uses(symbols, calls.kernels.size());
  std::vector<std::int64_t> seen(uses.size());
  std::vector<std::vector<std::int32_t>> positions(uses.size());
  Schedule schedule{.iterations = count, .shapes_vary = symbols != calls.sequence};
  schedule.places.reserve(symbols.size());
  std::int32_t iteration = 1;
  for (const std::int32_t symbol : symbols) {
    // Calls that do not divide evenly share one position, and the iteration of the call before.
    const bool is_even = uses[symbol] % count == 0;
    const std::int64_t each = is_even ? uses[symbol] / count : 1;
    const std::int64_t nth = seen[symbol]++;
    if (nth < each) positions[symbol].push_back(static_cast<std::int32_t>(++schedule.period));
    if (is_even) iteration = static_cast<std::int32_t>((nth / each) + 1);
    schedule.places.push_back({iteration, positions[symbol][nth % each]});
  }
  return schedule;
}

}  // namespace perfhost::timeline
