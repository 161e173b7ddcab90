// Stretches of time, in whole nanoseconds so that sums and unions are exact.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace perfhost::timeline {

/// Moments within this of 0 can be subtracted from each other. From 1970 it reaches to 2115.
inline constexpr std::int64_t max_time_ns = 4'600'000'000'000'000'000;

/// From its start up to, but without, its end.
struct Interval {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;

  std::int64_t length_ns() const { return end_ns - start_ns; }
  friend bool operator==(const Interval&, const Interval&) = default;
};

/// Nothing for a negative length, and for moments that are no numbers or beyond max_time_ns.
std::optional<Interval> interval_of(double start_ms, double length_ms);

inline double to_ms(auto ns) { return static_cast<double>(ns) / 1e6; }

/// The part of an interval that lies within the window; its length is negative if there is none.
inline Interval clipped(Interval interval, Interval window) {
  return {std::max(interval.start_ns, window.start_ns), std::min(interval.end_ns, window.end_ns)};
}

/// Of intervals that are in order and apart, those that share a moment with the window.
template <std::derived_from<Interval> Piece>
std::span<const Piece> overlapping(const std::vector<Piece>& pieces, Interval window) {
  if (window.length_ns() <= 0) return {};
  const auto first = std::ranges::upper_bound(pieces, window.start_ns, {}, &Interval::end_ns);
  return {first,
          std::ranges::lower_bound(first, pieces.end(), window.end_ns, {}, &Interval::start_ns)};
}

/// The moments that at least one of some intervals holds. It is quickest for intervals that come
/// by their starts.
class Union {
 public:
  void add(Interval interval);

  /// In order; none is empty, and none touches the next.
  const std::vector<Interval>& pieces() const;
  std::int64_t length_ns() const;
  std::int64_t length_within_ns(Interval window) const;
  /// Of its moments within `window`, those that `other` lacks.
  std::int64_t length_outside_ns(const Union& other, Interval window) const;

 private:
  mutable std::vector<Interval> pieces_;
  mutable bool is_in_order_ = true;
};

}  // namespace perfhost::timeline
