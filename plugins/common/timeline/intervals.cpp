#include "common/timeline/intervals.hpp"

#include <algorithm>
#include <cmath>
#include <range/v3/numeric/accumulate.hpp>
#include <span>
#include <utility>

namespace perfhost::timeline {
namespace {

/// The whole milliseconds apart, since a double cannot hold the nanoseconds since 1970.
std::int64_t to_ns(double ms) {
  const double whole = std::floor(ms);
  return (static_cast<std::int64_t>(whole) * 1'000'000) + std::llround((ms - whole) * 1e6);
}

/// `next` starts no earlier than the last of the pieces.
void append_in_order(std::vector<Interval>& pieces, Interval next) {
  if (pieces.empty() || next.start_ns > pieces.back().end_ns) {
    pieces.push_back(next);
  } else {
    pieces.back().end_ns = std::max(pieces.back().end_ns, next.end_ns);
  }
}

/// Of pieces in order, those that share a moment with the window.
std::span<const Interval> overlapping(const std::vector<Interval>& pieces, Interval window) {
  const auto first = std::ranges::upper_bound(pieces, window.start_ns, {}, &Interval::end_ns);
  return {first,
          std::ranges::lower_bound(first, pieces.end(), window.end_ns, {}, &Interval::start_ns)};
}

Interval clipped(Interval interval, Interval window) {
  return {std::max(interval.start_ns, window.start_ns), std::min(interval.end_ns, window.end_ns)};
}

}  // namespace

std::optional<Interval> interval_of(double start_ms, double length_ms) {
  const double max_ms = to_ms(max_time_ns);
  if (!(start_ms > -max_ms && length_ms >= 0 && start_ms + length_ms < max_ms)) return std::nullopt;
  const std::int64_t start_ns = to_ns(start_ms);
  return Interval{start_ns, start_ns + to_ns(length_ms)};
}

void Union::add(Interval interval) {
  if (interval.length_ns() <= 0) return;
  if (!pieces_.empty() && interval.start_ns < pieces_.back().start_ns) {
    is_in_order_ = false;
    pieces_.push_back(interval);
  } else {
    append_in_order(pieces_, interval);
  }
}

const std::vector<Interval>& Union::pieces() const {
  if (std::exchange(is_in_order_, true)) return pieces_;
  std::vector<Interval> given = std::exchange(pieces_, {});
  std::ranges::sort(given, {}, &Interval::start_ns);
  for (const Interval& interval : given) append_in_order(pieces_, interval);
  return pieces_;
}

std::int64_t Union::length_ns() const {
  return ranges::accumulate(pieces(), std::int64_t{0}, {}, &Interval::length_ns);
}

std::int64_t Union::length_outside_ns(const Union& other, Interval window) const {
  std::int64_t length = 0;
  for (const Interval& piece : overlapping(pieces(), window)) {
    const Interval own = clipped(piece, window);
    length += own.length_ns();
    for (const Interval& shared : overlapping(other.pieces(), own))
      length -= clipped(shared, own).length_ns();
  }
  return length;
}

}  // namespace perfhost::timeline
