/* usage: c_program LOG. Prints the calls of each operation, or the state and the error. */
#include <perfhost/libperfhost.h>
#include <stdio.h>
#include <string.h>

static int column_named(const struct ArrowSchema* schema, const char* name) {
  int column = 0;
  while (strcmp(schema->children[column]->name, name) != 0) ++column;
  return column;
}

static void print_batch(const struct ArrowSchema* schema, const struct ArrowArray* batch) {
  const struct ArrowArray* ops = batch->children[column_named(schema, "op")];
  const int32_t* offsets = ops->buffers[1];
  const int64_t* calls = batch->children[column_named(schema, "calls")]->buffers[1];
  for (int64_t row = 0; row < batch->length; ++row) {
    printf("%.*s %ld\n", offsets[row + 1] - offsets[row],
           (const char*)ops->buffers[2] + offsets[row], (long)calls[row]);
  }
}

static int print_records(perfhost_run* run) {
  struct ArrowSchema schema;
  struct ArrowArrayStream stream;
  if (perfhost_run_schema(run, &schema) != PERFHOST_OK) return 1;
  if (perfhost_run_stream(run, &stream) != PERFHOST_OK) return 1;
  struct ArrowArray batch;
  while (stream.get_next(&stream, &batch) == 0 && batch.release != NULL) {
    print_batch(&schema, &batch);
    batch.release(&batch);
  }
  stream.release(&stream);
  schema.release(&schema);
  return 0;
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const char* const inputs[] = {argv[1], NULL};
  const char* const parameters[] = {"by=op", NULL};
  const perfhost_request request = {.struct_size = sizeof request,
                                    .pipeline = "summary",
                                    .inputs = inputs,
                                    .parameters = parameters,
                                    .threads = 1,
                                    .strict = 1};
  perfhost_run* run = perfhost_run_start(&request);
  const perfhost_state state = perfhost_run_wait(run, PERFHOST_WAIT_END);
  int status = 1;
  if (state == PERFHOST_STATE_DONE) {
    status = print_records(run);
  } else {
    printf("%d %s\n", state, perfhost_run_error(run));
  }
  perfhost_run_free(run);
  perfhost_cancel_all();
  return status;
}
