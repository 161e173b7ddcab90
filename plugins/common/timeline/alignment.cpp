// The greedy search of Myers, "An O(ND) difference algorithm and its variations", 1986.
#include "common/timeline/alignment.hpp"

#include <algorithm>

namespace perfhost::timeline {
namespace {

/// How far into the pattern the best path with so many strays and losses gets.
struct Path {
  std::size_t start = 0;  ///< after its last edit
  std::size_t end = 0;
  bool ends_with_loss = false;
};

/// By the number of edits, and then by how many of them are losses.
using Paths = std::vector<std::vector<std::optional<Path>>>;

std::vector<std::int32_t> places_along(const Paths& paths, std::size_t lost) {
  std::size_t strays = paths.size() - 1 - lost;
  std::vector<std::int32_t> places(paths.back()[lost]->end + strays - lost);
  while (true) {
    const Path& path = *paths[strays + lost][lost];
    for (std::size_t at = path.start; at < path.end; ++at)
      places[at + strays - lost] = static_cast<std::int32_t>(at + 1);
    if (strays + lost == 0) return places;
    --(path.ends_with_loss ? lost : strays);
  }
}

/// The better of a stray and a loss after the paths with one edit less.
std::optional<Path> next_edit(const Paths::value_type& before, std::size_t lost, std::size_t strays,
                              std::size_t text_size) {
  std::optional<Path> path;
  if (lost < before.size() && before[lost] && before[lost]->end + strays - lost <= text_size)
    path = {before[lost]->end};
  if (lost == 0 || !before[lost - 1]) return path;
  // What is missing where the text ends was cut off, and not lost.
  const std::size_t after_loss = before[lost - 1]->end + 1;
  if (after_loss + strays - lost < text_size && (!path || after_loss > path->start))
    path = {.start = after_loss, .ends_with_loss = true};
  return path;
}

}  // namespace

std::optional<std::vector<std::int32_t>> align(Symbols text, Symbols pattern) {
  constexpr std::size_t most_edits = 512;  // the search takes their square in time and memory
  const std::size_t max_edits = std::clamp<std::size_t>(pattern.size() / 10, 2, most_edits);
  const std::size_t max_lost =
      pattern.size() < 5 ? 0 : std::max<std::size_t>(pattern.size() / 10, 1);
  Paths paths;
  for (std::size_t edits = 0; edits <= max_edits; ++edits) {
    paths.emplace_back(std::min(edits, max_lost) + 1);
    for (std::size_t lost = 0; lost < paths.back().size(); ++lost) {
      const std::size_t strays = edits - lost;
      std::optional<Path>& path = paths.back()[lost];
      path = edits == 0 ? Path() : next_edit(paths[edits - 1], lost, strays, text.size());
      if (!path) continue;
      const Symbols rest = text.subspan(path->start + strays - lost);
      path->end = std::ranges::mismatch(pattern.subspan(path->start), rest).in1 - pattern.begin();
      if (path->end == pattern.size()) return places_along(paths, lost);
    }
  }
  return std::nullopt;
}

}  // namespace perfhost::timeline
