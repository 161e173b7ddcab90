// The records of a comparison.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "judgement.hpp"

namespace perfhost::compare {

struct Row {
  std::string source, scope, event, op, direction, shape, name;
  std::optional<std::int64_t> position;
  std::optional<double> before_ms, after_ms, ratio, delta_ms, change_pct, noise_pct;
  std::optional<double> before_median_ms, after_median_ms, before_calls, after_calls;
  std::string verdict, before_impl, after_impl, remark, before_source, after_source;
  std::string category, module, module_type, annotation, training_pass;
  std::optional<double> before_step_ms, after_step_ms, step_change_pct, step_noise_pct;
  std::optional<double> compute_delta_ms, comm_delta_ms, copy_delta_ms, idle_delta_ms;
  std::optional<double> work_delta_ms, speed_delta_ms;
  std::string_view moved, answer;
  std::string label;
  /// One that has the row's values of `on` and `by`; none for reorders and the total.
  const comparison::Layer* layer = nullptr;

  void declare(auto& column) {
    column("source", source, "the second input's, unless only the first has the layer");
    column("scope", scope);
    column("event", event);
    column("position", position);
    column("op", op, "kind of operation; `reorder` stands for them all, `total` for the whole");
    column("direction", direction);
    column("shape", shape);
    column("name", name);
    column("before_ms", before_ms,
           "best time of a call; for reorder, total and a roll-up, of an iteration");
    column("after_ms", after_ms, "the same in the second input");
    column("ratio", ratio, "after_ms / before_ms");
    column("delta_ms", delta_ms, "time lost per iteration; negative if gained", Fold::sum);
    column("verdict", verdict, "slower, faster, same, inconclusive, added, removed or incomplete");
    column("change_pct", change_pct, "100 * (ratio - 1)");
    column("noise_pct", noise_pct, "change that chance could cause; null with one sample a side");
    column("before_median_ms", before_median_ms, "as before_ms, by the median");
    column("after_median_ms", after_median_ms, "as after_ms, by the median");
    column("before_calls", before_calls, "times that before_ms counts in an iteration");
    column("after_calls", after_calls, "times that after_ms counts in an iteration");
    column("before_impl", before_impl, "implementation in the first input");
    column("after_impl", after_impl, "implementation in the second input");
    column("remark", remark, "what else changed, or why there is no verdict");
    column("before_step_ms", before_step_ms,
           "of a total: the best step, if both logs have a clock");
    column("after_step_ms", after_step_ms, "the same in the second input");
    column("step_change_pct", step_change_pct, "the change from the one to the other");
    column("step_noise_pct", step_noise_pct, "as noise_pct, for the step");
    column("moved", moved, "of a step that changed: compute, communication, copy or idle");
    column("compute_delta_ms", compute_delta_ms, "change of the step's time of computing");
    column("comm_delta_ms", comm_delta_ms, "change of its exposed communication");
    column("copy_delta_ms", copy_delta_ms, "change of its exposed copies");
    column("idle_delta_ms", idle_delta_ms, "change of its idle time");
    column("work_delta_ms", work_delta_ms,
           "of a total's delta_ms: calls added, less those removed");
    column("speed_delta_ms", speed_delta_ms, "the rest of it, from the calls that both runs make");
    column("before_source", before_source, "the file of the first input");
    column("after_source", after_source, "the file of the second input");
    column("category", category);
    column("module", module);
    column("module_type", module_type);
    column("annotation", annotation);
    column("training_pass", training_pass);
    column("label", label, "what to call the record in a table");
    column("answer", answer, "with `brief`: the verdict in words, for the `lead` of table_sink");
  }
};

/// For one of the judgement's matches, by the time of a call.
Row layer_row(const Judgement& whole, const comparison::Match& match, const Rules& rules);

/// For any of its layers, by their time in an iteration. It has the text on which they all agree.
Row group_row(const Judgement& whole, const comparison::Match& group, const Rules& rules);

Row total_row(const Judgement& whole);

/// The two times behind a total that has a step, each with its own verdict.
Row kernels_row(const Judgement& whole);
Row step_row(const Judgement& whole);

}  // namespace perfhost::compare
