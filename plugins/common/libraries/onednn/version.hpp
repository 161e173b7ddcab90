// Releases of oneDNN.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

namespace perfhost::onednn {

struct Version {
  std::int64_t major = 0;
  std::int64_t minor = 0;

  friend auto operator<=>(const Version&, const Version&) = default;
};

/// Reads `3.7`, `v3.7.1`, and `2` or `2.x`, which stand for the last release of that series.
std::optional<Version> parse_version(std::string_view text);

}  // namespace perfhost::onednn
