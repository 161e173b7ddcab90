#include "matching.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <perfhost/error.hpp>
#include <perfhost/text.hpp>
#include <unordered_map>

namespace perfhost::matching {
namespace {

bool types_conflict(const ProblemKey& a, const ProblemKey& b) {
  return !std::ranges::equal(a.types, b.types, [](const std::string& x, const std::string& y) {
    return x.empty() || y.empty() || x == y;
  });
}

/// Each call is tried against each result of its problem, so a bound keeps the time linear.
constexpr std::size_t max_candidates = 10000;

/// The measurements of one problem.
class Candidates {
 public:
  void add(std::size_t index, const ProblemKey& measurement) {
    if (members_.size() == max_candidates) {
      throw Error(
          fmt::format("over 10,000 results are of the problem {}; keep the best of each variant "
                      "with aggregate first",
                      in_quotes(measurement.key)));
    }
    const auto kind = std::ranges::find(kinds_, measurement.types, &ProblemKey::types);
    const std::size_t place = members_.size();
    members_.push_back({index, static_cast<std::size_t>(kind - kinds_.begin())});
    if (kind == kinds_.end()) kinds_.push_back({.types = measurement.types});
    for (const std::string_view word : words(measurement.variant)) {
      std::vector<std::size_t>& holders = holders_[word];
      if (holders.empty() || holders.back() != place) holders.push_back(place);
    }
  }

  /// Those most like the call: types that are known to be equal count first, then shared words.
  std::vector<std::size_t> best_for(const ProblemKey& call) const {
    std::vector<std::optional<std::size_t>> equal_types;
    for (const ProblemKey& kind : kinds_) equal_types.push_back(count_equal_types(kind, call));
    std::vector<std::size_t> shared_words(members_.size());
    for (const std::string_view word : words(call.variant)) {
      const auto found = holders_.find(word);
      if (found == holders_.end()) continue;
      for (const std::size_t place : found->second) ++shared_words[place];
    }
    std::vector<std::size_t> best;
    std::pair<std::size_t, std::size_t> most;
    for (std::size_t place = 0; place < members_.size(); ++place) {
      const auto [index, kind] = members_[place];
      if (!equal_types[kind]) continue;
      const std::pair likeness(*equal_types[kind], shared_words[place]);
      if (likeness > most) best.clear();
      if (likeness >= most) best.push_back(index);
      most = std::max(most, likeness);
    }
    return best;
  }

 private:
  struct Member {
    std::size_t index;  // among all measurements
    std::size_t kind;
  };

  /// Nothing if some conflict.
  static std::optional<std::size_t> count_equal_types(const ProblemKey& a, const ProblemKey& b) {
    if (types_conflict(a, b)) return std::nullopt;
    std::size_t count = 0;
    for (std::size_t i = 0; i < a.types.size(); ++i) {
      if (!a.types[i].empty() && a.types[i] == b.types[i]) ++count;
    }
    return count;
  }

  std::vector<Member> members_;
  std::vector<ProblemKey> kinds_;  // the distinct sets of types
  std::unordered_map<std::string_view, std::vector<std::size_t>> holders_;  // of each word
};

bool have_mixed_types(const std::vector<std::size_t>& chosen,
                      const std::vector<ProblemKey>& calls) {
  ProblemKey known;
  for (const std::size_t call : chosen) {
    if (types_conflict(known, calls[call])) return true;
    for (std::size_t i = 0; i < known.types.size(); ++i) {
      if (known.types[i].empty()) known.types[i] = calls[call].types[i];
    }
  }
  return false;
}

}  // namespace

Assignment assign(const std::vector<ProblemKey>& measurements,
                  const std::vector<ProblemKey>& calls) {
  std::unordered_map<std::string_view, Candidates> by_key;
  for (std::size_t i = 0; i < measurements.size(); ++i)
    by_key[measurements[i].key].add(i, measurements[i]);

  Assignment assignment{.calls_of = std::vector<std::vector<std::size_t>>(measurements.size()),
                        .is_ambiguous = std::vector<bool>(measurements.size())};
  std::vector<std::size_t> ties;
  std::vector<bool> has_tied(measurements.size());
  for (std::size_t call = 0; call < calls.size(); ++call) {
    const std::vector<std::size_t> best = by_key[calls[call].key].best_for(calls[call]);
    (best.empty() ? assignment.unmeasured : assignment.calls_of[best.front()]).push_back(call);
    for (std::size_t i = 1; i < best.size(); ++i) {
      if (!has_tied[best[i]]) ties.push_back(best[i]);
      has_tied[best[i]] = true;
    }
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
