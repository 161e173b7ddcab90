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

/// 7 for a step whose mark is `ProfilerStep#7`.
std::optional<std::int64_t> number_of(const Step& step);

}  // namespace perfhost::timeline
