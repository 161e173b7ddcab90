// The one order of values that sorting, extremes and comparisons share.
#pragma once

#include <bit>
#include <cmath>
#include <compare>
#include <cstdint>
#include <limits>
#include <perfhost/value.hpp>

namespace perfhost::relational {

/// One bit pattern for 0 and -0, and one for every NaN.
inline double canonical(double number) {
  return std::isnan(number) ? std::numeric_limits<double>::quiet_NaN() : number + 0.0;
}

/// An unsigned number that orders as `number` does, with NaN above infinity.
inline std::uint64_t ordinal(double number) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63U;
  const auto bits = std::bit_cast<std::uint64_t>(canonical(number));
  return (bits & sign) != 0 ? ~bits : bits | sign;
}

/// Neither is null, and they are of one type or both numbers. Text is ordered by its bytes.
inline std::strong_ordering compare(const Value& a, const Value& b) {
  if (a.type() == Type::text) return a.text() <=> b.text();
  if (a.type() != Type::real && b.type() != Type::real) return a.integer() <=> b.integer();
  return ordinal(a.real()) <=> ordinal(b.real());
}

}  // namespace perfhost::relational
