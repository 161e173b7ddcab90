// The steps of a profile: those that the user marked, or else the runs of its main program.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "common/timeline/launches.hpp"
#include "common/timeline/steps.hpp"
#include "profile.hpp"

namespace perfhost::xla {

struct ProfileSteps {
  timeline::Steps common;  ///< empty if there are none
  /// Devices run a program together, but may lag each other, so each follows its own runs.
  std::map<std::int64_t, timeline::Steps> by_device = {};
  std::vector<timeline::StepIndex> of_work = {};  ///< for each of the profile's `on_devices`
  bool are_marked = false;

  const timeline::Steps& of(std::optional<std::int64_t> device) const {
    const auto own = device ? by_device.find(*device) : by_device.end();
    return own != by_device.end() ? own->second : common;
  }
};

/// Of a settled profile. `launches` gives places among the profile's. Throws an Error if a pattern
/// for the steps matches nothing.
ProfileSteps find_steps(const Profile& profile, const timeline::LaunchIndex& launches);

}  // namespace perfhost::xla
