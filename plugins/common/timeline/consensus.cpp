#include "common/timeline/consensus.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "common/base/statistics.hpp"
#include "common/timeline/alignment.hpp"

namespace perfhost::timeline {
namespace {

using Places = std::vector<std::size_t>;

/// The usual distance between the places, if such distances fill half of the log.
std::optional<std::size_t> even_distance(const Places& places, std::size_t log_size) {
  if (places.size() < 3) return std::nullopt;
  std::vector<double> distances;
  for (std::size_t i = 1; i < places.size(); ++i)
    distances.push_back(static_cast<double>(places[i] - places[i - 1]));
  const double usual = nth_smallest(distances, (distances.size() - 1) / 2);
  std::erase_if(distances,
                [&](double distance) { return std::fabs(distance - usual) > usual / 10; });
  const auto distance = static_cast<std::size_t>(usual);
  return distances.size() >= 2 && distances.size() * distance * 2 >= log_size
             ? std::optional(distance)
             : std::nullopt;
}

/// Corrects one of the iterations by what most of the others have, or lack.
std::vector<std::int32_t> vote(Symbols symbols, Symbols draft, const Places& starts) {
  constexpr std::size_t max_voters = 31;
  std::vector<std::size_t> present(draft.size() + 1);
  std::map<std::pair<std::size_t, std::int32_t>, std::size_t> inserted;  // after which position
  std::size_t voters = 0;
  for (auto start = starts.begin(); start != starts.end() && voters < max_voters; ++start) {
    const Symbols text = symbols.subspan(*start);
    const auto positions = align(text, draft);
    if (!positions) continue;
    ++voters;
    const std::size_t to_next = start + 1 != starts.end() ? start[1] - *start : 0;
    const std::size_t length = to_next <= draft.size() * 11 / 10
                                   ? std::max(to_next, positions->size())
                                   : positions->size();
    for (std::size_t at = 0, last = 0; at < length; ++at) {
      const bool is_stray = at >= positions->size() || (*positions)[at] == 0;
      ++(is_stray ? inserted[{last, text[at]}] : present[last = (*positions)[at]]);
    }
  }
  std::vector<std::int32_t> pattern;
  auto insertion = inserted.begin();
  for (std::size_t position = 0; position <= draft.size(); ++position) {
    if (2 * present[position] > voters) pattern.push_back(draft[position - 1]);
    for (; insertion != inserted.end() && insertion->first.first == position; ++insertion) {
      if (2 * insertion->second > voters) pattern.push_back(insertion->first.second);
    }
  }
  return pattern;
}

}  // namespace

std::optional<Consensus> find_consensus(Symbols symbols, std::size_t kinds) {
  std::vector<Places> places_of(kinds);
  for (std::size_t at = 0; at < symbols.size(); ++at) places_of[symbols[at]].push_back(at);
  std::erase_if(places_of, [](const Places& places) { return places.empty(); });
  std::ranges::sort(places_of, {}, [](const Places& places) { return places.front(); });

  // Among those that come once in an iteration, the first in the log is nearest to its start.
  const Places* anchor = nullptr;
  std::size_t period = 0;
  for (const Places& places : places_of) {
    const auto distance = even_distance(places, symbols.size());
    if (distance.value_or(0) <= period * 3 / 2) continue;
    anchor = &places;
    period = *distance;
  }
  if (anchor == nullptr) return std::nullopt;
  const auto draft = std::ranges::adjacent_find(
      *anchor, [&](std::size_t a, std::size_t b) { return b - a == period; });
  Consensus found{vote(symbols, symbols.subspan(*draft, period), *anchor)};
  if (found.pattern.empty()) return std::nullopt;

  // What precedes the first anchor is the start of an iteration, as far as it can be.
  const Symbols head = symbols.first(anchor->front());
  const std::size_t lead =
      std::mismatch(head.rbegin(), head.rend(), found.pattern.rbegin(), found.pattern.rend() - 1)
          .first -
      head.rbegin();
  std::ranges::rotate(found.pattern, found.pattern.end() - static_cast<std::ptrdiff_t>(lead));
  for (const std::size_t place : *anchor) found.starts.push_back(place - lead);
  return found;
}

}  // namespace perfhost::timeline
