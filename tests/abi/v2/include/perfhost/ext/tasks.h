/* Lends a plugin the run's idle threads, so that it keeps to --threads and starts none of its own.
 * Get it from perfhost_host.extension. The rules at the top of abi.h hold here too. */
#ifndef PERFHOST_EXT_TASKS_H
#define PERFHOST_EXT_TASKS_H

#include <perfhost/abi.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PERFHOST_EXT_TASKS "perfhost.tasks/1"

typedef struct perfhost_task perfhost_task;

typedef struct perfhost_tasks {
  size_t struct_size;

  /* Has `run(data)` called once, on any thread, at the latest within `wait`. It must not call the
   * host, nor wait for anything but a lock. NULL if the host takes no task now, as at bind, in a
   * row step or in a run with one thread: the plugin then does the work itself. */
  perfhost_task* (*start)(const perfhost_host* host, void (*run)(void* data), void* data);

  /* Returns once the task has run, and frees it. Call it once for each task, before the function
   * of the plugin that started it returns. The thread may run other tasks meanwhile, so it must
   * hold no lock that one of them takes. */
  void (*wait)(const perfhost_host* host, perfhost_task* task);
} perfhost_tasks;

#ifdef __cplusplus
}
#endif

#endif
