/* Reads lines "ticks N" as records of N milliseconds. */
#include <string.h>

#include "flat_batch.h"

static const perfhost_column time_column = {sizeof time_column, "time_ms", "", PERFHOST_FLOAT,
                                            PERFHOST_FOLD_MEAN};

static int starts_record(const char* at, const char* end) {
  return end - at > 6 && memcmp(at, "ticks ", 6) == 0;
}

static int32_t score(perfhost_bytes head) {
  return starts_record(head.data, head.data + head.size) ? 80 : 0;
}

static void* bind(const perfhost_binder* binder) {
  return binder->add_column(binder, &time_column, -1, -1) == 0 ? (void*)&time_column : NULL;
}

static void* open_worker(void* instance, const perfhost_host* host) {
  (void)instance;
  return (void*)host;
}

static void do_nothing(void* self) { (void)self; }

static perfhost_status parse(void* worker, const perfhost_chunk* chunk, int64_t* lines) {
  const perfhost_host* host = worker;
  const char* const end = chunk->bytes.data + chunk->bytes.size;
  perfhost_batch batch;
  flat_batch* held = make_flat_batch((int64_t)chunk->bytes.size / 7, &batch);
  if (held == NULL) return PERFHOST_FAILED;
  int64_t rows = 0;
  *lines = 0;
  for (const char* at = chunk->bytes.data; at < end; ++*lines) {
    if (starts_record(at, end)) {
      for (at += 6; at < end && *at >= '0' && *at <= '9'; ++at)
        held->values[rows] = (held->values[rows] * 10) + (*at - '0');
      ++rows;
    }
    const char* newline = memchr(at, '\n', (size_t)(end - at));
    at = newline != NULL ? newline + 1 : end;
  }
  host->skip_lines(host, "other output", *lines - rows);
  batch.calls.length = held->column.length = rows;
  return emit_and_release(host, &batch);
}

const perfhost_plugin* perfhost_entry(void) {
  static const perfhost_parser parser = {sizeof parser, score, open_worker,
                                         parse,         NULL,  do_nothing};
  static const perfhost_plugin plugin = {.abi_version = PERFHOST_ABI_VERSION,
                                         .struct_size = sizeof plugin,
                                         .name = "c_parser",
                                         .summary = "A parser in plain C",
                                         .kind = PERFHOST_KIND_PARSER,
                                         .flags = PERFHOST_PARALLEL,
                                         .bind = bind,
                                         .destroy = do_nothing,
                                         .parser = &parser};
  return &plugin;
}
