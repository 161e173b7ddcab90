// What the name of a host's event says about its part in the timeline, in any profiler.
#pragma once

#include <perfhost/model/span.hpp>
#include <perfhost/text.hpp>
#include <string_view>

namespace perfhost::timeline {

/// For a call of CUDA, HIP or the like. A copy without `Async` in its name returns only when the
/// device has done it.
inline model::SpanKind kind_of_runtime_call(std::string_view name) {
  const std::string lower = to_lower(name);
  const bool copies = contains(lower, "memcpy");
  if (contains(lower, "synchronize") ||
      (copies && contains(name, "Memcpy") && !contains(name, "Async")))
    return model::SpanKind::sync;
  const bool launches = copies || contains(lower, "launch") || contains(lower, "memset");
  return launches ? model::SpanKind::launch : model::SpanKind::op;
}

constexpr bool marks_sglang_step(std::string_view annotation) {
  return annotation.starts_with("step[");
}

constexpr bool marks_vllm_step(std::string_view annotation) {
  return annotation.starts_with("execute_") && contains(annotation, "context_") &&
         contains(annotation, "_generation_");
}

}  // namespace perfhost::timeline
