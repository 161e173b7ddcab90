#include "common/timeline/repeats.hpp"

#include <algorithm>

#include "common/timeline/alignment.hpp"

namespace perfhost::timeline {
namespace {

using Borders = std::vector<std::uint32_t>;

// One step of Knuth, Morris and Pratt's matcher: how much of `pattern` is matched after `symbol`.
std::size_t advance_match(const auto& pattern, const Borders& borders, std::size_t matched,
                          std::int32_t symbol) {
  while (matched > 0 && pattern[matched] != symbol) matched = borders[matched - 1];
  return pattern[matched] == symbol ? matched + 1 : 0;
}

// The prefix function: for each prefix, the length of the longest shorter one that also ends it.
Borders borders_of(const auto& first, std::size_t size) {
  Borders borders(size);
  for (std::size_t i = 1; i < size; ++i) {
    borders[i] =
        static_cast<std::uint32_t>(advance_match(first, borders, borders[i - 1], first[i]));
  }
  return borders;
}

// The longest prefix that is a run; an empty one if there is none.
Repetition leading_run(const auto& first, std::size_t size) {
  const Borders borders = borders_of(first, size);
  for (std::size_t length = size; length >= 2; --length) {
    const std::size_t period = length - borders[length - 1];
    if (length >= 2 * period) return {0, length, period};
  }
  return {};
}

Repetition run_through(Symbols symbols, std::size_t end) {
  const Repetition reversed = leading_run(symbols.first(end).rbegin(), end);
  if (reversed.length() == 0) return {};
  Repetition run{end - reversed.length(), end, reversed.period};
  while (run.end < symbols.size() && symbols[run.end] == symbols[run.end - run.period]) ++run.end;
  return run;
}

class Marker {
 public:
  Marker(Symbols symbols, Symbols pattern)
      : symbols_(symbols),
        pattern_(pattern),
        borders_(borders_of(pattern.begin(), pattern.size())),
        places_(symbols.size()) {}

  void mark_range(std::size_t begin, std::size_t end) {
    while ((begin = next_exact(begin, end)) < end) begin = mark_chain(begin, end);
  }

  /// Marks the iterations that follow each other from `begin`, and gives the end of the last.
  std::size_t mark_chain(std::size_t begin, std::size_t end) {
    while (const auto next = mark_one(begin, end)) begin = *next;
    return begin;
  }

  std::vector<Position> finish() {
    bool started = false;
    for (Position& place : places_) {
      started = started || place.position > 0;
      if (started && place.position == 0) place.iteration = Position::stray;
    }
    return std::move(places_);
  }

 private:
  std::size_t next_exact(std::size_t begin, std::size_t end) const {
    std::size_t matched = 0;
    for (std::size_t at = begin; at < end; ++at) {
      matched = advance_match(pattern_.begin(), borders_, matched, symbols_[at]);
      if (matched == pattern_.size()) return at + 1 - matched;
    }
    return end;
  }

  // Gives the end of the iteration that starts at or just after `begin`, if there is one.
  std::optional<std::size_t> mark_one(std::size_t begin, std::size_t end) {
    const Symbols text = symbols_.subspan(begin, end - begin);
    if (std::ranges::mismatch(pattern_, text).in1 == pattern_.end()) {
      ++iterations_;
      for (std::size_t at = 0; at < pattern_.size(); ++at)
        places_[begin + at] = {iterations_, static_cast<std::int32_t>(at + 1)};
      return begin + pattern_.size();
    }
    const auto positions = align(text, pattern_);
    if (!positions) return std::nullopt;
    ++iterations_;
    for (const std::int32_t position : *positions)
      places_[begin++] = position > 0 ? Position{iterations_, position} : Position{};
    return begin;
  }

  Symbols symbols_;
  Symbols pattern_;
  Borders borders_;
  std::vector<Position> places_;
  std::int32_t iterations_ = 0;
};

}  // namespace

std::optional<Repetition> longest_repetition(Symbols symbols) {
  Repetition best;
  for (const std::size_t percent : {100, 95, 90, 75, 50, 25, 0}) {
    const std::size_t to_beat = best.length() * 3 / 2;
    if (to_beat >= symbols.size()) break;
    const Repetition run = percent > 0 ? run_through(symbols, symbols.size() * percent / 100)
                                       : leading_run(symbols.begin(), symbols.size());
    if (run.length() > to_beat) best = run;
  }
  return best.length() > 0 ? std::optional(best) : std::nullopt;
}

std::size_t first_boundary(Symbols symbols, const Repetition& run,
                           const std::vector<bool>& is_landmark) {
  const std::size_t period = run.period;
  const std::size_t end_offset = run.length() % period;
  if (end_offset == 0 && run.end == symbols.size()) return run.begin;

  // Of the landmarks that an iteration has once, the first in the log is also the first in an
  // iteration. So the boundary lies between it and the one before it in the cycle.
  const Symbols cycle = symbols.subspan(run.begin, period);
  std::vector<std::size_t> uses(is_landmark.size());
  for (const std::int32_t symbol : cycle) ++uses[symbol];
  const auto is_unique = [&](std::int32_t symbol) {
    return uses[symbol] == 1 && is_landmark[symbol];
  };
  const auto first = std::find_if(symbols.begin(), symbols.end(), is_unique);
  if (first == symbols.end()) return run.begin == 0 ? 0 : run.begin + end_offset;

  const auto pivot = std::find(cycle.begin(), cycle.end(), *first) - cycle.begin();
  const auto back = [&](std::size_t steps) { return (pivot + period - steps) % period; };
  std::size_t room = 0;
  while (!is_unique(cycle[back(room + 1)])) ++room;
  const auto before = static_cast<std::size_t>(first - symbols.begin());
  std::size_t lead = 0;
  while (lead < std::min(room, before) && symbols[before - lead - 1] == cycle[back(lead + 1)]) {
    ++lead;
  }
  const bool has_setup = lead < before;
  // The log's end marks the boundary, unless set-up would then hold the model's first landmarks.
  bool end_fits = back(end_offset) <= room;
  for (std::size_t steps = back(end_offset) + 1; steps <= lead; ++steps) {
    end_fits = end_fits && !is_landmark[cycle[back(steps)]];
  }
  return run.begin + (has_setup && end_fits ? end_offset : back(lead));
}

std::vector<Position> mark_iterations(Symbols symbols, std::size_t boundary, std::size_t period) {
  Marker marker(symbols, symbols.subspan(boundary, period));
  marker.mark_range(0, boundary);
  marker.mark_range(boundary, symbols.size());
  return marker.finish();
}

std::vector<Position> mark_iterations(Symbols symbols, Symbols pattern,
                                      std::span<const std::size_t> starts) {
  Marker marker(symbols, pattern);
  for (std::size_t done = 0; const std::size_t start : starts) {
    if (start >= done) done = marker.mark_chain(start, symbols.size());
  }
  return marker.finish();
}

}  // namespace perfhost::timeline
