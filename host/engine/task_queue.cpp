#include "engine/task_queue.hpp"

#include <atomic>
#include <thread>
#include <utility>

#include "support/threads.hpp"

namespace perfhost::host {

void TaskQueue::start(Task& task) {
  const Lock lock(mutex_);
  queued_.push_back(&task);
  changed_.notify_all();
}

void TaskQueue::wait(Task& task) {
  if (Lock lock(mutex_); task.state_ == Task::State::queued) run(task, lock);
  help_until([&] { return task.state_ == Task::State::done; });
  if (task.failure_) std::rethrow_exception(task.failure_);
}

void TaskQueue::help_until(const std::function<bool()>& condition) {
  Lock lock(mutex_);
  while (!condition()) queued_.empty() ? changed_.wait(lock) : run(*queued_.front(), lock);
}

void TaskQueue::wake() {
  const Lock lock(mutex_);
  changed_.notify_all();
}

void TaskQueue::with_helpers(const std::function<void()>& body) {
  Task own(body);
  std::atomic<bool> is_done = false;
  run_on_threads(threads_, [&, caller = std::this_thread::get_id()] {
    if (std::this_thread::get_id() != caller) return help_until([&] { return is_done.load(); });
    Lock lock(mutex_);
    run(own, lock);
    is_done = true;
  });
  if (own.failure_) std::rethrow_exception(own.failure_);
}

void TaskQueue::run(Task& task, Lock& lock) {
  std::erase(queued_, &task);
  task.state_ = Task::State::running;
  lock.unlock();
  const Activity own = std::exchange(current_activity, task.activity_);
  try {
    task.work_();
  } catch (...) {
    task.failure_ = std::current_exception();
  }
  current_activity = own;
  lock.lock();
  task.state_ = Task::State::done;
  changed_.notify_all();
}

}  // namespace perfhost::host
