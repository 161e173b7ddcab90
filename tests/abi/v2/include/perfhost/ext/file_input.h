/* A parser's inputs as files, for formats that a library opens by name or that need seeking.
 * Get it from perfhost_host.extension. The rules at the top of abi.h hold here too. */
#ifndef PERFHOST_EXT_FILE_INPUT_H
#define PERFHOST_EXT_FILE_INPUT_H

#include <perfhost/abi.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PERFHOST_EXT_FILE_INPUT "perfhost.file-input/1"

typedef struct perfhost_file_input {
  size_t struct_size;

  /* Serial parsers, in `bind`: this instance takes its inputs as files. Each worker then gets one
   * chunk, which has no bytes and names the input. Read the file in `finish`, where the host passes
   * each batch on at once; what `parse` emits is held until it returns. */
  perfhost_status (*take_files)(const perfhost_host* host);

  /* After take_files, in `bind` or in a worker's call: the path of a regular file that holds an
   * input, unpacked and never transcoded. A pipe or an archive is first copied to a temporary file.
   * Open it only to read. The path and the file last until that input's `finish` returns. NULL on
   * failure. */
  const char* (*path)(const perfhost_host* host, int32_t input);

  /* As take_files, for one input only. The others arrive in chunks as usual. */
  perfhost_status (*take_file)(const perfhost_host* host, int32_t input);
} perfhost_file_input;

#ifdef __cplusplus
}
#endif

#endif
