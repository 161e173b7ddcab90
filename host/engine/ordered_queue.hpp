// The one queue between the threads of a run.
#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "engine/task_queue.hpp"

namespace perfhost::host {

/// Takes each task through a list of phases. A phase that is ordered runs for one task at a time,
/// in the order in which the tasks were made; the others run for many at once. No thread has a
/// role: each takes the oldest work that is ready, so a stalled one holds up only its own task.
template <class Task, class ThreadState>
class OrderedQueue {
 public:
  struct Phase {
    bool is_ordered;
    std::function<void(Task&, ThreadState&)> run;
  };

  /// `make` is called by one thread at a time, until it gives nothing. At most `capacity` tasks
  /// exist at once. The last phase must be ordered. A thread with nothing to do helps `lesser`.
  OrderedQueue(std::function<std::optional<Task>()> make, std::vector<Phase> phases,
               std::size_t capacity, TaskQueue& lesser)
      : make_(std::move(make)), phases_(std::move(phases)), capacity_(capacity), lesser_(lesser) {}

  /// Each thread calls this, with a ThreadState of its own. Returns once all is done, or a phase
  /// has thrown.
  void work(ThreadState& thread) noexcept {
    std::unique_lock lock(mutex_);
    while (!failure_ && !(is_exhausted_ && slots_.empty())) {
      if (Slot* slot = oldest_ready()) {
        advance(*slot, thread, lock);
      } else if (may_make_task()) {
        make_task(lock);
      } else {
        unlocked(lock, [this, seen = changes_.load()] {
          lesser_.help_until([&] { return changes_ != seen; });
        });
        continue;
      }
      ++changes_;
      lesser_.wake();
    }
  }

  /// After all threads have returned.
  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Slot {
    std::optional<Task> task;
    std::size_t phase = 0;
    bool is_taken = false;
  };

  bool may_make_task() const { return !is_making_ && !is_exhausted_ && slots_.size() < capacity_; }

  Slot* oldest_ready() {
    std::size_t earliest_phase = phases_.size();  // of the older tasks
    for (Slot& slot : slots_) {
      if (!slot.is_taken && (!phases_[slot.phase].is_ordered || slot.phase < earliest_phase))
        return &slot;
      earliest_phase = std::min(earliest_phase, slot.phase);
    }
    return nullptr;
  }

  void advance(Slot& slot, ThreadState& thread, Lock& lock) {
    const bool is_last = slot.phase + 1 == phases_.size();
    slot.is_taken = true;
    unlocked(lock, [&] {
      phases_[slot.phase].run(*slot.task, thread);
      if (is_last) slot.task.reset();
    });
    slot.is_taken = false;
    is_last ? slots_.pop_front() : void(++slot.phase);
  }

  void make_task(Lock& lock) {
    std::optional<Task> task;
    is_making_ = true;
    unlocked(lock, [&] { task = make_(); });
    is_making_ = false;
    is_exhausted_ = !task;
    if (task) slots_.push_back({std::move(task)});
  }

  void unlocked(Lock& lock, auto&& body) {
    std::exception_ptr failure;
    lock.unlock();
    try {
      body();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (!failure_) failure_ = failure;
  }

  std::function<std::optional<Task>()> make_;
  std::vector<Phase> phases_;
  std::size_t capacity_;
  TaskQueue& lesser_;

  std::mutex mutex_;
  std::atomic<std::size_t> changes_ = 0;
  std::deque<Slot> slots_;  // oldest first
  bool is_making_ = false;
  bool is_exhausted_ = false;
  std::exception_ptr failure_;
};

}  // namespace perfhost::host
