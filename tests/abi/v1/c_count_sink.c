/* Prints the number of records. */
#include <perfhost/abi.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct counter {
  const perfhost_host* host;
  long long records;
} counter;

static void* bind(const perfhost_binder* binder) {
  counter* self = calloc(1, sizeof *self);
  if (self != NULL) self->host = binder->host;
  return self;
}

static perfhost_status consume(void* instance, int32_t input, perfhost_batch* batch) {
  (void)input;
  ((counter*)instance)->records += batch->calls.length;
  return PERFHOST_OK;
}

static perfhost_status finish(void* instance) {
  const counter* self = instance;
  char text[32];
  const int size = snprintf(text, sizeof text, "%lld records\n", self->records);
  perfhost_output* out = self->host->open_output(self->host, "-");
  if (out == NULL) return PERFHOST_FAILED;
  return self->host->write_output(self->host, out, (perfhost_bytes){text, (size_t)size});
}

const perfhost_plugin* perfhost_entry(void) {
  static const perfhost_stream stream = {sizeof stream, consume, finish};
  static const perfhost_plugin plugin = {.abi_version = PERFHOST_ABI_VERSION,
                                         .struct_size = sizeof plugin,
                                         .name = "c_count_sink",
                                         .summary = "A sink in plain C",
                                         .kind = PERFHOST_KIND_SINK,
                                         .bind = bind,
                                         .destroy = free,
                                         .stream = &stream};
  return &plugin;
}
