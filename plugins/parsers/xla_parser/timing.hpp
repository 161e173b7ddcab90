// How long each operation of a profile really ran, and which of its kernels carries its work.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "profile.hpp"

namespace perfhost::xla {

/// Ends each operation on the CPU at its marker, since the event of an asynchronous one is only its
/// launch. Then puts everything in order. Call it once, after the last event.
void settle(Profile& profile);

/// By their places, for the loops and calls among `executions`: the time in which nothing within
/// them ran.
std::map<std::size_t, std::int64_t> self_times(const Profile& profile,
                                               const Executions& executions);

/// One instruction may launch several kernels.
enum class Share : std::uint8_t {
  whole,   ///< it is the only one
  main,    ///< it carries the work, though the others do some
  helper,  ///< it carries none
};

/// For each of the profile's `on_devices`.
std::vector<Share> shares_of_work(const Profile& profile);

}  // namespace perfhost::xla
