// The steps of a recording of any format.
#pragma once

#include <cstdint>
#include <optional>

#include "common/timeline/recording.hpp"
#include "common/timeline/steps.hpp"

namespace perfhost::timeline {

// In each result, Steps::of_work() takes an index into Recording::work.

/// By the spans of the kind `step`, or by the annotations that match `pattern`. Throws if there is
/// a pattern and it gives no step.
Steps marked_steps(const Recording& recording, const std::optional<StepPattern>& pattern);

/// By the records' `iteration`.
Steps stated_steps(const Recording& recording);

/// By what repeats in the work, as `steady_state` finds it. With a `count`, there are that many.
Steps searched_steps(const Recording& recording, std::optional<std::int64_t> count);

/// By the first of these three ways that gives any; else one step that holds all that was launched.
Steps steps_or_whole(const Recording& recording, const std::optional<StepPattern>& pattern,
                     std::optional<std::int64_t> count);

/// Of three steps or more the first is left out of means: it warms up, or starts with an empty
/// queue.
inline std::size_t first_steady_step(const Steps& steps) { return steps.all().size() >= 3 ? 1 : 0; }

/// 7 for a step whose mark is `ProfilerStep#7`.
std::optional<std::int64_t> number_of(const Step& step);

}  // namespace perfhost::timeline
