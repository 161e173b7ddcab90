// Makes one complete event of a `B` and the `E` that ends it on the same thread.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/base/interner.hpp"
#include "common/formats/chrome_trace/event.hpp"

namespace perfhost::trace {

class OpenEvents {
 public:
  explicit OpenEvents(Listener& listener) : listener_(listener) {}

  void begin(const Event& event);
  /// Gives the listener the thread's innermost open event. The arguments of its end win.
  void end(const Event& event);
  /// Reports the events that have no end, and forgets them.
  void abandon();

 private:
  struct Begun {
    std::string category;
    std::string name;
    std::int64_t start_ns;
    std::int64_t line;
    std::vector<std::string> arguments;
    Counters counters;
  };

  std::vector<Begun>& stack_of(const Event& event);

  Listener& listener_;
  Interner<std::vector<Begun>> threads_;
};

}  // namespace perfhost::trace
