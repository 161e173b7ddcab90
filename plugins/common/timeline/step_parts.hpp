// The records by which `step_times` tells later stages how long each step took, and in what.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace perfhost::timeline {

/// Their `event`.
inline constexpr std::string_view step_event = "step";

/// The last four add up to the first. Communication and copies count where they are exposed.
enum class StepPart : std::uint8_t { step, compute, communication, copy, idle };

/// Their `name`.
constexpr std::string_view name_of(StepPart part) {
  constexpr std::array<std::string_view, 5> names{"step", "compute", "communication", "copy",
                                                  "idle"};
  return names[static_cast<std::size_t>(part)];
}

/// For a sentence. A CPU's log cannot tell idle time from work that it does not record.
constexpr std::string_view noun_for(StepPart part, bool is_device) {
  constexpr std::array<std::string_view, 5> nouns{"the step", "compute", "exposed communication",
                                                  "exposed copying", "idle time"};
  return part == StepPart::idle && !is_device ? "the idle or unlogged time"
                                              : nouns[static_cast<std::size_t>(part)];
}

}  // namespace perfhost::timeline
