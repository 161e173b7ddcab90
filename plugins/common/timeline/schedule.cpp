#include "common/timeline/schedule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/base/interner.hpp"
#include "common/base/statistics.hpp"
#include "common/base/text.hpp"

namespace perfhost::timeline {
namespace {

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

/// Joins found iterations, which may be a model's identical blocks, into at most `count`. What is
/// left over at the start becomes set-up.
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

}  // namespace

std::vector<std::int32_t> spell(const Calls& calls, const Alphabet& alphabet) {
  std::vector<std::int32_t> symbols(calls.sequence.size());
  std::ranges::transform(calls.sequence, symbols.begin(),
                         [&](std::int32_t kernel) { return alphabet.symbol[kernel]; });
  return symbols;
}

CountedSchedule schedule_by_count(const Calls& calls, std::int64_t count) {
  // A first iteration with extra calls is among the set-up, and a cut last one among the strays.
  const std::int64_t enough = count - std::max<std::int64_t>(count / 10, 1);
  auto found = count > 1 ? find_schedule(calls, enough) : std::nullopt;
  if (!found || found->iterations < enough) return {deal_out(calls, count), count};
  const std::int64_t repeats = found->iterations;
  return {regroup(std::move(*found), count), repeats};
}

Schedule follow_marks(const Calls& calls, std::span<const std::int32_t> iterations,
                      std::int64_t count) {
  Calls marked{calls.kernels};
  for (std::size_t call = 0; call < iterations.size(); ++call) {
    if (iterations[call] > 0) marked.sequence.push_back(calls.sequence[call]);
  }
  const std::vector<std::int32_t> symbols = spell_evenly(marked, count);
  Interner<std::size_t> seen;  // by iteration and symbol
  std::vector<std::vector<std::int32_t>> positions(calls.kernels.size());
  Schedule schedule{.iterations = count, .shapes_vary = symbols != marked.sequence};
  schedule.places.reserve(iterations.size());
  for (auto symbol = symbols.begin(); const std::int32_t iteration : iterations) {
    Position& place = schedule.places.emplace_back(Position{iteration});
    if (iteration <= 0) continue;
    std::vector<std::int32_t>& known = positions[*symbol];
    const std::array key{iteration, *symbol++};
    const std::size_t nth = seen[seen.intern(key_bytes(key), [] { return std::size_t{0}; })]++;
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
