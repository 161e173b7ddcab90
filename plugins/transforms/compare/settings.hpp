// What two logs say of how they were recorded.
#pragma once

#include <string>
#include <string_view>

#include "common/query/comparison/matching.hpp"

namespace perfhost::compare {

/// "impl a -> b". Empty unless both are known and differ.
std::string difference(std::string_view what, const std::string& before, const std::string& after);

/// The differences of ISA, threads, library, version and device.
std::string setting_changes(const comparison::Match& parts);

/// To 3.12, oneDNN times a GPU kernel on the host, with a wait on each side; later, on the device.
bool clocks_differ(const comparison::Match& match);

}  // namespace perfhost::compare
