// The steps of a profile: those that the user marked, or else the runs of its main program.
#pragma once

#include <optional>

#include "common/timeline/launches.hpp"
#include "common/timeline/steps.hpp"
#include "profile.hpp"

namespace perfhost::xla {

struct ProfileSteps {
  timeline::Steps steps;  ///< its work is the profile's `on_devices`; empty if there are none
  bool are_marked = false;
};

/// Of a settled profile. `launches` gives places among the profile's. Throws an Error if a pattern
/// for the steps matches nothing.
ProfileSteps find_steps(const Profile& profile, const timeline::LaunchIndex& launches);

}  // namespace perfhost::xla
