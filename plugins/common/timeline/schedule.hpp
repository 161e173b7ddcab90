// Decides which iteration each call of a log belongs to.
#pragma once

#include <optional>
#include <perfhost/error.hpp>
#include <span>
#include <string_view>
#include <vector>

#include "common/timeline/alphabet.hpp"
#include "common/timeline/repeats.hpp"

namespace perfhost::timeline {

/// The executions of one source and scope.
struct Calls {
  std::deque<KernelFacts> kernels;
  std::vector<std::int32_t> sequence;  ///< indices into `kernels`
};

/// The calls as the alphabet's symbols.
std::vector<std::int32_t> spell(const Calls& calls, const Alphabet& alphabet);

/// Of the calls, that iterations must explain. A block of ResNet-152 fills 69% of a single
/// iteration, so this is a little above.
inline constexpr double convincing_share = 0.8;

struct Schedule {
  std::vector<Position> places;  ///< one for each call
  std::int64_t iterations = 0;
  std::int64_t period = 0;
  bool shapes_vary = false;
  bool is_cut = false;  ///< the calls end within an iteration
};

/// Nothing unless the repeats account for most of the log. Where both a period and a shorter one
/// within it could be the iteration, `min_iterations` may decide.
std::optional<Schedule> find_schedule(const Calls& calls, std::int64_t min_iterations = 0);

struct CountedSchedule {
  Schedule schedule;
  std::int64_t repeats;  ///< that it was made of; a multiple of the count, if that fits
};

/// For a user who states the number of iterations.
CountedSchedule schedule_by_count(const Calls& calls, std::int64_t count);

/// For calls whose iterations the log states, each from 1 to `count` or else setup or stray. The
/// nth call of a kernel has the same position in every iteration.
Schedule follow_marks(const Calls& calls, std::span<const std::int32_t> iterations,
                      std::int64_t count);

/// For a user who states more iterations than the log has calls.
Error too_few_calls(std::string_view log, std::size_t calls, std::int64_t iterations);

/// Deals each kernel's calls out evenly over `count` iterations, whatever their order: the streams
/// of a GPU interleave differently each time.
Schedule deal_out(const Calls& calls, std::int64_t count);

}  // namespace perfhost::timeline
