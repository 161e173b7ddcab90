// Self times: spans of one thread lie within each other, and each moment belongs to the innermost.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace perfhost::timeline {

/// Times that were cut to whole microseconds let a span outlast its parent by this much.
inline constexpr std::int64_t rounding_ns = 1000;

/// The spans of one thread that are open at some moment, each with an `Item` of the caller's. Give
/// it the spans by their starts, and the longer first of two that start together.
template <class Item>
class Nest {
 public:
  /// Calls `close(item, self_ns)` for each span that does not contain this one, and then
  /// `open(parent)`, which gets an Item* that is null at the top and returns this span's Item.
  /// A span that outlasts the innermost by at most `slack_ns` is shortened to fit.
  void enter(std::int64_t start_ns, std::int64_t end_ns, std::int64_t slack_ns, auto&& open,
             auto&& close) {
    std::int64_t taken_ns = start_ns;  // up to here the span's time is taken from those around it
    while (!open_.empty()) {
      Open& outer = open_.back();
      const bool starts_within = start_ns < outer.end_ns;
      if (starts_within && end_ns - outer.end_ns <= slack_ns)
        end_ns = std::min(end_ns, outer.end_ns);
      const std::int64_t shared_end_ns = std::max(taken_ns, std::min(end_ns, outer.end_ns));
      outer.self_ns -= shared_end_ns - taken_ns;
      taken_ns = shared_end_ns;
      if (starts_within && end_ns <= outer.end_ns) break;
      close_innermost(close);
    }
    const Item item = open(open_.empty() ? nullptr : &open_.back().item);
    open_.push_back({end_ns, end_ns - start_ns, item});
  }

  void close_all(auto&& close) {
    while (!open_.empty()) close_innermost(close);
  }

 private:
  struct Open {
    std::int64_t end_ns;
    std::int64_t self_ns;
    Item item;
  };

  void close_innermost(auto&& close) {
    close(open_.back().item, std::max<std::int64_t>(open_.back().self_ns, 0));
    open_.pop_back();
  }

  std::vector<Open> open_;
};

}  // namespace perfhost::timeline
