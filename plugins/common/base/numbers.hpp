// Numbers as people and their locales write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace perfhost {

/// The text as C would spell it. `decimal` is '.' or ','. The other of the two, a space or an
/// apostrophe may group thousands; if the groups are of anything else, the result is empty.
std::string plain_spelling(std::string_view text, char decimal);

std::optional<double> read_real(std::string_view text, char decimal);
/// Also takes a float without a fraction, such as `3.0`.
std::optional<std::int64_t> read_integer(std::string_view text, char decimal);

/// For what a program printed, in which a comma can only be the decimal mark.
std::optional<double> read_printed_real(std::string_view text);

/// Whether a number is printed without a fraction.
enum class Whole : bool { no, yes };

/// For what a program printed in a locale that it does not name. Only `1,234` and `1.234` are then
/// in doubt: they are thousands in a whole number, and else have a fraction.
std::optional<double> read_localised(std::string_view text, Whole whole);

}  // namespace perfhost
