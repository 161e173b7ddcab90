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
  std::vector<KernelFacts> kernels;
  std::vector<std::int32_t> sequence;  ///< indices into `kernels`
};

struct Schedule {
  std::vector<Position> places;  ///< one for each call
  std::int64_t iterations = 0;
  std::int64_t period = 0;
  bool shapes_vary = false;
};

/// Nothing unless the repeats account for most of the log.
std::optional<Schedule> find_schedule(const Calls& calls);

/// Joins found iterations, which may be a model's identical blocks, into at most `count`. What is
/// left over at the start becomes set-up.
Schedule regroup(Schedule found, std::int64_t count);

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
