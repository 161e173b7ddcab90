#include "matching.hpp"

#include <algorithm>
#include <perfhost/text.hpp>
#include <unordered_map>

#include "common/text/text.hpp"

namespace perfhost::matching {
namespace {

bool types_conflict(const Problem& a, const Problem& b) {
  return !std::ranges::equal(a.types, b.types, [](const std::string& x, const std::string& y) {
    return x.empty() || y.empty() || x == y;
  });
}

/// Types that are known to be equal count first, then shared words.
std::pair<std::size_t, std::size_t> likeness(const Problem& measurement, const Problem& call) {
  std::pair<std::size_t, std::size_t> shared;
  for (std::size_t i = 0; i < call.types.size(); ++i) {
    if (!call.types[i].empty() && call.types[i] == measurement.types[i]) ++shared.first;
  }
  const auto known = words(measurement.variant);
  for (const std::string_view word : words(call.variant)) {
    if (is_among(word, known)) ++shared.second;
  }
  return shared;
}

/// The first of the `candidates` that are most like the call. The others go into `ties`.
std::optional<std::size_t> best_fit(const Problem& call, const std::vector<Problem>& measurements,
                                    const std::vector<std::size_t>& candidates,
                                    std::vector<std::size_t>& ties) {
  std::vector<std::size_t> best;
  std::pair<std::size_t, std::size_t> most;
  for (const std::size_t candidate : candidates) {
    if (types_conflict(measurements[candidate], call)) continue;
    const auto shared = likeness(measurements[candidate], call);
    if (shared > most) best.clear();
    if (shared >= most) best.push_back(candidate);
    most = std::max(most, shared);
  }
  if (best.empty()) return std::nullopt;
  ties.insert(ties.end(), best.begin() + 1, best.end());
  return best.front();
}

bool have_mixed_types(const std::vector<std::size_t>& chosen, const std::vector<Problem>& calls) {
  Problem known;
  for (const std::size_t call : chosen) {
    if (types_conflict(known, calls[call])) return true;
    for (std::size_t i = 0; i < known.types.size(); ++i) {
      if (known.types[i].empty()) known.types[i] = calls[call].types[i];
    }
  }
  return false;
}

}  // namespace

Assignment assign(const std::vector<Problem>& measurements, const std::vector<Problem>& calls) {
  std::unordered_map<std::string_view, std::vector<std::size_t>> by_key;
  for (std::size_t i = 0; i < measurements.size(); ++i) by_key[measurements[i].key].push_back(i);

  Assignment assignment{.calls_of = std::vector<std::vector<std::size_t>>(measurements.size()),
                        .is_ambiguous = std::vector<bool>(measurements.size())};
  std::vector<std::size_t> ties;
  for (std::size_t call = 0; call < calls.size(); ++call) {
    const auto fit = best_fit(calls[call], measurements, by_key[calls[call].key], ties);
    (fit ? assignment.calls_of[*fit] : assignment.unmeasured).push_back(call);
  }
  for (const std::size_t tie : ties) {
    if (!assignment.passed_over && assignment.calls_of[tie].empty()) assignment.passed_over = tie;
  }
  for (std::size_t i = 0; i < measurements.size(); ++i) {
    std::vector<std::size_t>& chosen = assignment.calls_of[i];
    if (!have_mixed_types(chosen, calls)) continue;
    assignment.is_ambiguous[i] = true;
    assignment.unmeasured.insert(assignment.unmeasured.end(), chosen.begin(), chosen.end());
    chosen.clear();
  }
  std::ranges::sort(assignment.unmeasured);
  return assignment;
}

}  // namespace perfhost::matching
