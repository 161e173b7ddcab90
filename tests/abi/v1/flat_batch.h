/* A flat batch with one column of 8-byte values, for the plugins in plain C. */
#ifndef FLAT_BATCH_H
#define FLAT_BATCH_H

#include <perfhost/abi.h>
#include <stdlib.h>

typedef struct flat_batch {
  struct ArrowArray column;
  struct ArrowArray* children[1];
  const void* column_buffers[3];
  const void* table_buffers[1];
  perfhost_child child;
  double values[];
} flat_batch;

static inline void release_column(struct ArrowArray* array) { array->release = NULL; }

static inline void release_table(struct ArrowArray* array) {
  free(array->private_data);
  array->release = NULL;
}

/* Fills `batch`, whose column 0 is a FLOAT with the result's `values`. NULL without memory. */
static inline flat_batch* make_flat_batch(int64_t rows, perfhost_batch* batch) {
  flat_batch* held = calloc(1, sizeof *held + ((size_t)rows * sizeof(double)));
  if (held == NULL) return NULL;
  held->column_buffers[1] = held->values;
  held->column = (struct ArrowArray){
      .length = rows, .n_buffers = 2, .buffers = held->column_buffers, .release = release_column};
  held->children[0] = &held->column;
  held->child = (perfhost_child){0, PERFHOST_FLOAT};
  *batch = (perfhost_batch){.struct_size = sizeof *batch, .call_children = &held->child};
  batch->calls = (struct ArrowArray){.length = rows,
                                     .n_buffers = 1,
                                     .n_children = 1,
                                     .buffers = held->table_buffers,
                                     .children = held->children,
                                     .release = release_table,
                                     .private_data = held};
  return held;
}

static inline perfhost_status emit_and_release(const perfhost_host* host, perfhost_batch* batch) {
  const perfhost_status status = host->emit(host, batch);
  if (batch->calls.release != NULL) batch->calls.release(&batch->calls);
  return status;
}

#endif
