// Numbers, truth values and units of time as people's tables spell them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace perfhost::csv {

/// `decimal` is '.' or ','. The other of the two, a space or an apostrophe may group thousands.
std::optional<double> read_real(std::string_view text, char decimal);
/// Also takes a float without a fraction, such as `3.0`.
std::optional<std::int64_t> read_integer(std::string_view text, char decimal);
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
