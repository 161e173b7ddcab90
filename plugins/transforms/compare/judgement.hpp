// The verdict on one scope as a whole. docs/compare.md gives the rules in words.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/query/comparison/change.hpp"
#include "common/query/comparison/measure.hpp"
#include "pairing.hpp"

namespace perfhost::compare {

using comparison::Measure;
using comparison::Verdict;

/// A time on both sides.
struct Timing {
  Measure before, after;
  comparison::Noise noise;
  Verdict verdict = Verdict::same;

  double delta_ms() const { return after.best_ms - before.best_ms; }
  /// Of one call. Nothing if the first took no time.
  std::optional<double> change_pct() const;
  /// Nothing with one sample a side.
  std::optional<double> noise_pct() const;
};

struct StepTiming : Timing {
  double compute_delta_ms = 0, communication_delta_ms = 0, copy_delta_ms = 0, idle_delta_ms = 0;

  /// The part that moved furthest in the step's direction, with its change.
  std::pair<timeline::StepPart, double> moved_most() const;
};

/// What the verdict rests on.
enum class Ground : std::uint8_t { kernels, step, added_work, none };

struct Judgement {
  const PartPair* pair = nullptr;
  comparison::Match layers;  ///< all of them
  comparison::Basis basis;
  Timing kernels;
  std::optional<StepTiming> step;
  comparison::Change change;
  double surely_added = 0;  ///< see change.hpp
  bool totals_compare = true;
  double threshold = 0;

  Verdict verdict = Verdict::same;
  Ground ground = Ground::none;
  std::string reason;   ///< a clause, where the figures alone do not explain the verdict
  std::string machine;  ///< a sentence, if the machine may be the cause
  std::vector<std::string> warnings;
};

struct Rules {
  double layer_threshold = 0;  ///< as a fraction
  double total_threshold = 0;
  bool allow_missing = false;
};

/// One for each pair, which it points to.
std::vector<Judgement> judge_all(const std::vector<PartPair>& pairs, const Rules& rules);

}  // namespace perfhost::compare
