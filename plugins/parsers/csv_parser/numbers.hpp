// Truth values and units of time as people's tables spell them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "common/base/numbers.hpp"

namespace perfhost::csv {

std::optional<bool> read_boolean(std::string_view text);
/// `NA`, `null` and the like, which stand for a missing number.
bool is_placeholder(std::string_view text);

struct TimeUnit {
  int exponent = 0;  ///< the unit is 10^exponent milliseconds

  double to_ms(double time) const;
};

/// For a word such as `us`, `µs` or `seconds`, in lower case.
std::optional<TimeUnit> time_unit(std::string_view word);
/// Takes the unit off a cell such as `1.5 ms`, if it has one.
std::optional<TimeUnit> take_time_unit(std::string_view& text);

}  // namespace perfhost::csv
