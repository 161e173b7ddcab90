// Lets threads through a section one at a time, in the order of their tickets.
#pragma once

#include <atomic>
#include <cstdint>

namespace perfhost::host {

/// Tickets count from 0, and each must pass. What one holder wrote is visible to the next.
class Turnstile {
 public:
  /// False if the turnstile has been closed.
  [[nodiscard]] bool enter(std::int64_t ticket) const {
    for (std::int64_t now = turn_.load(); now != ticket; now = turn_.load()) {
      if (now == closed) return false;
      turn_.wait(now);
    }
    return true;
  }

  void leave(std::int64_t ticket) {
    turn_.compare_exchange_strong(ticket, ticket + 1);
    turn_.notify_all();
  }

  /// Turns away all who wait, and all who come.
  void close() {
    turn_ = closed;
    turn_.notify_all();
  }

 private:
  static constexpr std::int64_t closed = -1;
  std::atomic<std::int64_t> turn_ = 0;
};

}  // namespace perfhost::host
