// A sum of floats that does not depend on their order, or on how equal ones are bundled.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "common/base/state.hpp"

namespace perfhost::aggregate {

__extension__ using Int128 = __int128;
__extension__ using Unsigned128 = unsigned __int128;

inline void write_wide(StateWriter& state, Int128 number) {
  state << static_cast<std::uint64_t>(number >> 64U) << static_cast<std::uint64_t>(number);
}

inline Int128 read_wide(StateReader& state) {
  const Unsigned128 high = state.word();
  return static_cast<Int128>((high << 64U) | state.word());
}

/// Wraps rather than overflows, which only a damaged state can make it do.
inline void add_wide(Int128& sum, Int128 more) { __builtin_add_overflow(sum, more, &sum); }

/// Each float is cut into 64-bit digits at fixed binary places, and the digits of each place are
/// added as integers, with no carry between places. The three highest places are kept, which reach
/// at least 64 bits below the last bit of the largest term. This is binned summation, as in Demmel
/// and Nguyen, "Parallel reproducible summation", 2015.
class WideSum {
 public:
  /// Adds `value`, `times` times. All counts together must stay below 2^62.
  void add(double value, std::int64_t times) {
    if (times == 0) return;
    if (!std::isfinite(value)) {
      not_finite_ += value;
      return;
    }
    const auto bits = std::bit_cast<std::uint64_t>(std::fabs(value));
    const auto exponent = static_cast<int>(bits >> 52U);
    const std::uint64_t hidden_bit = std::uint64_t{1} << 52U;
    const std::uint64_t significand = (bits % hidden_bit) + (exponent > 0 ? hidden_bit : 0);
    const int last_bit = std::max(exponent, 1) - 1;  // counted from that of the least float
    const Unsigned128 digits = Unsigned128{significand} << (last_bit % 64);
    const Int128 factor = value < 0 ? -times : times;
    add_at((last_bit / 64) + 1, factor * static_cast<std::uint64_t>(digits >> 64U));
    add_at(last_bit / 64, factor * static_cast<std::uint64_t>(digits));
  }

  long double value() const {
    long double sum = not_finite_;
    for (int i = 0; i < kept; ++i) {
      sum += std::ldexp(static_cast<long double>(sums_[i]), (64 * (top_ - i)) - 1074);
    }
    return sum;
  }

  void save(StateWriter& state) const {
    state << not_finite_ << std::int64_t{top_};
    for (const Int128 sum : sums_) write_wide(state, sum);
  }

  void merge(StateReader& state) {
    not_finite_ += state.real();
    const std::uint64_t top = state.word();
    StateReader::require(top <= 32);
    for (int i = 0; i < kept; ++i) add_at(static_cast<int>(top) - i, read_wide(state));
  }

 private:
  static constexpr int kept = 3;

  void add_at(int place, Int128 digits) {
    for (; top_ < place; ++top_) sums_ = {0, sums_[0], sums_[1]};
    if (top_ - place < kept) add_wide(sums_[top_ - place], digits);
  }

  std::array<Int128, kept> sums_{};  // of the places top_, top_ - 1 and top_ - 2
  double not_finite_ = 0;
  int top_ = 0;
};

}  // namespace perfhost::aggregate
