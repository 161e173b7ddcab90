// Work that any idle thread of a run may take. The queue has no threads of its own.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>

#include "support/activity.hpp"

namespace perfhost::host {

class TaskQueue {
 public:
  class Task {
   public:
    explicit Task(std::function<void()> work) : work_(std::move(work)) {}

   private:
    friend TaskQueue;
    enum class State : std::uint8_t { queued, running, done };

    std::function<void()> work_;
    Activity activity_ = current_activity;
    State state_ = State::queued;
    std::exception_ptr failure_;
  };

  /// `threads` is how many the run may use.
  explicit TaskQueue(std::size_t threads) : threads_(threads) {}

  bool is_parallel() const { return threads_ > 1; }

  /// The task must live until wait() has returned for it.
  void start(Task& task);
  /// Runs the task if no thread has, or else others meanwhile. Throws what the task threw.
  void wait(Task& task);

  /// Lends this thread. Whoever makes the condition true calls wake().
  void help_until(const std::function<bool()>& condition);
  void wake();
  /// Calls `body` on this thread, while the run's other threads help.
  void with_helpers(const std::function<void()>& body);

 private:
  using Lock = std::unique_lock<std::mutex>;

  void run(Task& task, Lock& lock);

  std::size_t threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task*> queued_;
};

}  // namespace perfhost::host
