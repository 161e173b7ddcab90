#include "common/timeline/intervals.hpp"

#include <algorithm>
#include <cmath>
#include <range/v3/numeric/accumulate.hpp>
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

std::int64_t Union::length_within_ns(Interval window) const {
  return ranges::accumulate(overlapping(pieces(), window), std::int64_t{0}, {},
                            [&](Interval piece) { return clipped(piece, window).length_ns(); });
}

std::int64_t Union::length_outside_ns(const Union& other, Interval window) const {
  std::int64_t length = 0;
  for (const Interval& piece : overlapping(pieces(), window)) {
    const Interval own = clipped(piece, window);
    length += own.length_ns() - other.length_within_ns(own);
  }
  return length;
}

}  // namespace perfhost::timeline
