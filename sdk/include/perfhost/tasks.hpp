// Work for the run's idle threads, in a parser or a stateful stage:
//
//   stage.tasks().for_each(columns.size(), [&](std::size_t i) { columns[i] = build(i); });
//
// A task must not call the host, and so neither emits nor reports. No result may depend on which
// thread runs it, or when.
#pragma once

#include <perfhost/ext/tasks.h>

#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <utility>

namespace perfhost {

/// Reporter::tasks() gives one. With a default one, or an older host, all runs on the caller's
/// thread.
class Tasks {
 public:
  Tasks() = default;
  explicit Tasks(const perfhost_host& host)
      : host_(&host),
        functions_(static_cast<const perfhost_tasks*>(host.extension(&host, PERFHOST_EXT_TASKS))) {}

  /// Calls `work(i)` for each i below `count`, and throws what the first of them threw.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& work) const;

 private:
  friend class Task;

  const perfhost_host* host_ = nullptr;
  const perfhost_tasks* functions_ = nullptr;
};

/// Must not outlive the call from the host in which it is made.
class Task {
 public:
  Task(const Tasks& tasks, std::function<void()> work) : tasks_(tasks), work_(std::move(work)) {
    if (tasks_.functions_ != nullptr) started_ = tasks_.functions_->start(tasks_.host_, run, this);
  }
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  ~Task() { join(); }

  /// Returns once the work is done, and throws what it threw.
  void wait() {
    join();
    if (work_) run(this);
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  static void run(void* data) noexcept {
    Task& self = *static_cast<Task*>(data);
    try {
      std::exchange(self.work_, nullptr)();
    } catch (...) {
      self.failure_ = std::current_exception();
    }
  }

  void join() {
    if (started_ != nullptr)
      tasks_.functions_->wait(tasks_.host_, std::exchange(started_, nullptr));
  }

  Tasks tasks_;
  std::function<void()> work_;  // until it runs
  perfhost_task* started_ = nullptr;
  std::exception_ptr failure_;
};

inline void Tasks::for_each(std::size_t count, const std::function<void(std::size_t)>& work) const {
  std::deque<Task> all;
  for (std::size_t i = 0; i < count; ++i) all.emplace_back(*this, [&work, i] { work(i); });
  for (Task& task : all) task.wait();
}

}  // namespace perfhost
