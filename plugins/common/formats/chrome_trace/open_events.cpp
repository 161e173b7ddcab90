#include "common/formats/chrome_trace/open_events.hpp"

#include <algorithm>

namespace perfhost::trace {

std::vector<OpenEvents::Begun>& OpenEvents::stack_of(const Event& event) {
  return threads_[threads_.intern({event.process, event.thread},
                                  [] { return std::vector<Begun>(); })];
}

void OpenEvents::begin(const Event& event) {
  stack_of(event).push_back({std::string(event.category),
                             std::string(event.name),
                             event.start_ns,
                             event.line,
                             {event.arguments.begin(), event.arguments.end()},
                             event.counters});
}

void OpenEvents::end(const Event& event) {
  std::vector<Begun>& stack = stack_of(event);
  if (stack.empty()) return listener_.invalid(event.line, "end without a beginning");
  const Begun begun = std::move(stack.back());
  stack.pop_back();
  listener_.marker();
  const std::int64_t duration_ns = event.start_ns - begun.start_ns;
  if (duration_ns < 0 || duration_ns > max_duration_us * 1000) {
    return listener_.invalid(begun.line, "impossible ts or dur");
  }
  std::vector<std::string_view> arguments(event.arguments.begin(), event.arguments.end());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].empty()) arguments[i] = begun.arguments[i];
  }
  Counters counters{};
  std::ranges::transform(
      event.counters, begun.counters, counters.begin(),
      [](std::int64_t own, std::int64_t earlier) { return own != no_counter ? own : earlier; });
  listener_.event({begun.category, begun.name, event.process, event.thread, begun.start_ns,
                   duration_ns, begun.line, arguments, counters});
}

void OpenEvents::abandon() {
  for (const std::vector<Begun>& stack : threads_) {
    for (const Begun& begun : stack) listener_.invalid(begun.line, "beginning without an end");
  }
  threads_.clear();
}

}  // namespace perfhost::trace
