#include "common/libraries/onednn/version.hpp"

#include <limits>
#include <perfhost/number.hpp>

namespace perfhost::onednn {

std::optional<Version> parse_version(std::string_view text) {
  consume(text, "v");
  const auto [first, rest] = cut(text, '.');
  const std::string_view second = cut(rest, '.').before;
  const auto major = to_int(first);
  const auto minor =
      second.empty() || second == "x" ? std::numeric_limits<std::int64_t>::max() : to_int(second);
  if (!major || !minor) return std::nullopt;
  return Version{*major, *minor};
}

}  // namespace perfhost::onednn
