/* perfhost.tasks/1 and perfhost.packs/1. For an input that starts with `tasks`, gives the sum of
 * the squares of 1 to 8, each from a task, and then the number of packs that hold a file
 * `tasks.txt`. */
#include <perfhost/ext/packs.h>
#include <perfhost/ext/tasks.h>

#include "c_plugin.h"

#define TASK_COUNT 8

static int32_t score(perfhost_bytes head) { return starts_with(head, "tasks") ? 80 : 0; }

static void* bind(const perfhost_binder* binder) {
  const perfhost_host* host = binder->host;
  const perfhost_packs* packs = host->extension(host, PERFHOST_EXT_PACKS);
  if (packs == NULL || !adds_time_column(binder)) return NULL;
  double* found = calloc(1, sizeof *found);
  const char* folder = NULL;
  for (int32_t i = 0; found != NULL && (folder = packs->directory(host, i)) != NULL; ++i) {
    char path[4096];
    snprintf(path, sizeof path, "%s/tasks.txt", folder);
    FILE* file = fopen(path, "r");
    if (file == NULL) continue;
    fclose(file);
    *found += 1;
  }
  return found;
}

static void square(void* number) { *(double*)number *= *(double*)number; }

static perfhost_status parse(void* given, const perfhost_chunk* chunk, int64_t* lines) {
  const worker* self = given;
  const perfhost_tasks* tasks = self->host->extension(self->host, PERFHOST_EXT_TASKS);
  (void)lines;
  if (chunk->first_line != 1) return PERFHOST_OK;
  if (tasks == NULL) return PERFHOST_FAILED;
  double numbers[TASK_COUNT];
  perfhost_task* started[TASK_COUNT];
  for (int i = 0; i < TASK_COUNT; ++i) {
    numbers[i] = i + 1;
    started[i] = tasks->start(self->host, square, &numbers[i]);
    if (started[i] == NULL) square(&numbers[i]);
  }
  double sum = 0;
  for (int i = 0; i < TASK_COUNT; ++i) {
    if (started[i] != NULL) tasks->wait(self->host, started[i]);
    sum += numbers[i];
  }
  if (emit_time(self->host, sum) != PERFHOST_OK) return PERFHOST_FAILED;
  return emit_time(self->host, *(double*)self->instance);
}

const perfhost_plugin* perfhost_entry(void) {
  static const perfhost_parser parser = {sizeof parser, score, open_worker, parse, NULL, free};
  static const perfhost_plugin plugin = {.abi_version = PERFHOST_ABI_VERSION,
                                         .struct_size = sizeof plugin,
                                         .name = "tasks_parser",
                                         .summary = "Borrows threads, and looks into the packs",
                                         .kind = PERFHOST_KIND_PARSER,
                                         .bind = bind,
                                         .parser = &parser,
                                         .destroy = free};
  return &plugin;
}
