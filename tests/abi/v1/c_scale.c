/* Adds `scaled`, which is time_ms times the option `factor`, or 0 where there is no time. */
#include "flat_batch.h"

static perfhost_status run(void* data, const perfhost_host* host, perfhost_batch* in) {
  perfhost_batch out;
  flat_batch* held = make_flat_batch(in->calls.length, &out);
  if (held == NULL) return PERFHOST_FAILED;
  for (int64_t child = 0; child < in->calls.n_children; ++child) {
    if (in->call_children[child].column != 0) continue;
    const uint8_t* is_valid = in->calls.children[child]->buffers[0];
    const double* times = in->calls.children[child]->buffers[1];
    for (int64_t row = 0; row < in->calls.length; ++row) {
      if (is_valid == NULL || (is_valid[row / 8] >> (row % 8) & 1) != 0)
        held->values[row] = times[row] * *(const double*)data;
    }
  }
  return emit_and_release(host, &out);
}

static void* bind(const perfhost_binder* binder) {
  static const perfhost_column scaled = {sizeof scaled, "scaled", "", PERFHOST_FLOAT,
                                         PERFHOST_FOLD_MEAN};
  static const perfhost_column* const adds[] = {&scaled, NULL};
  double* factor = malloc(sizeof *factor);
  if (factor == NULL) return NULL;
  const perfhost_value* given = binder->option(binder, "factor");
  *factor = given != NULL ? given->number : 1;
  const int32_t time = binder->read_column(binder, 0, "time_ms", NULL);
  const perfhost_step step = {sizeof step, &time, 1, adds, PERFHOST_STEP_REPLACE, factor, run};
  binder->add_step(binder, &step);
  return factor;
}

const perfhost_plugin* perfhost_entry(void) {
  static const perfhost_option factor = {
      sizeof factor, "factor", "multiplies the time", "1", NULL, PERFHOST_OPTION_FLOAT, 0};
  static const perfhost_option* const options[] = {&factor, NULL};
  static const perfhost_plugin plugin = {.abi_version = PERFHOST_ABI_VERSION,
                                         .struct_size = sizeof plugin,
                                         .name = "c_scale",
                                         .summary = "A row transform in plain C",
                                         .kind = PERFHOST_KIND_TRANSFORM,
                                         .options = options,
                                         .bind = bind,
                                         .destroy = free};
  return &plugin;
}
