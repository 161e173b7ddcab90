// Reads an XSpace, as xplane.proto in openxla/xla defines it.
#pragma once

#include <string_view>

#include "profile.hpp"

namespace perfhost::xla {

/// The format has no magic number, but its first plane's name comes within a few bytes.
bool is_xplane(std::string_view head);

/// `bytes` must outlive the profile. Throws protobuf::Damaged.
void read_xplane(std::string_view bytes, Profile& profile, XlaRecords& records);

}  // namespace perfhost::xla
