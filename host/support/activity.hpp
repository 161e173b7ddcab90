// What each thread is doing, so that a crash can be blamed on a plugin and a place.
#pragma once

#include <cstdint>

namespace perfhost::host {

/// Plain pointers, because a signal handler reads them.
struct Activity {
  const char* stage = nullptr;  ///< while a plugin's code runs
  const char* input = nullptr;
  std::int64_t offset = 0;  ///< of the chunk within the input
};

inline thread_local Activity current_activity;

/// Restores the thread's activity at the end of a scope.
class ActivityScope {
 public:
  explicit ActivityScope(const char* stage) { current_activity.stage = stage; }
  ActivityScope(const char* input, std::int64_t offset) {
    current_activity = {nullptr, input, offset};
  }
  ActivityScope(const ActivityScope&) = delete;
  ActivityScope& operator=(const ActivityScope&) = delete;
  ~ActivityScope() { current_activity = outer_; }

 private:
  Activity outer_ = current_activity;
};

}  // namespace perfhost::host
