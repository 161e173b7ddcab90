// The rows and messages for one source and scope of each run.
#pragma once

#include <optional>
#include <perfhost/reporter.hpp>
#include <string>
#include <vector>

#include "matching.hpp"

namespace perfhost::compare {

struct Row {
  std::string source, scope, event, op, direction, shape, name;
  std::optional<std::int64_t> position;
  std::optional<double> before_ms, after_ms, ratio, delta_ms, change_pct, noise_pct;
  std::optional<double> before_median_ms, after_median_ms, before_calls, after_calls;
  std::string verdict, before_impl, after_impl, remark;
  const profile::Layer* layer = nullptr;  ///< as Match::either(); none for reorders and the total

  void declare(auto& column) {
    column("source", source, "the second input's, unless only the first has the layer");
    column("scope", scope);
    column("event", event);
    column("position", position);
    column("op", op, "kind of operation; `reorder` stands for them all, `total` for the whole");
    column("direction", direction);
    column("shape", shape);
    column("name", name);
    column("before_ms", before_ms, "best time of a call; for reorder and total, of an iteration");
    column("after_ms", after_ms, "the same in the second input");
    column("ratio", ratio, "after_ms / before_ms");
    column("delta_ms", delta_ms, "time lost per iteration; negative if gained", Fold::sum);
    column("verdict", verdict, "slower, faster, same, inconclusive, added or removed");
    column("change_pct", change_pct, "100 * (ratio - 1)");
    column("noise_pct", noise_pct, "change that chance could cause; null with one sample a side");
    column("before_median_ms", before_median_ms, "as before_ms, by the median");
    column("after_median_ms", after_median_ms, "as after_ms, by the median");
    column("before_calls", before_calls, "times that before_ms counts in an iteration");
    column("after_calls", after_calls, "times that after_ms counts in an iteration");
    column("before_impl", before_impl, "implementation in the first input");
    column("after_impl", after_impl, "implementation in the second input");
    column("remark", remark, "what else changed, or why there is no verdict");
  }
};

/// As fractions.
struct Thresholds {
  double layer = 0;
  double total = 0;
};

/// The layers, then the total. `label` starts each message.
std::vector<Row> compare_parts(const Match& parts, const KeyOf& key_of,
                               const Thresholds& thresholds, const std::string& label,
                               const Reporter& reporter);

}  // namespace perfhost::compare
