/* Further files that a plugin reads, such as a model beside its profile. The host unpacks them as
 * it does inputs, and refuses a run that would write over one. Get it from perfhost_host.extension.
 * The rules at the top of abi.h hold here too. */
#ifndef PERFHOST_EXT_SIDE_FILE_H
#define PERFHOST_EXT_SIDE_FILE_H

#include <perfhost/abi.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PERFHOST_EXT_SIDE_FILE "perfhost.side-file/1"

/* Both are for `bind`. They give the path of a regular file with the content unpacked and never
 * transcoded, which lasts until `destroy`. Open it only to read. */
typedef struct perfhost_side_file {
  size_t struct_size;

  /* The file that an option names; a relative path starts where the option's value says. NULL on
   * failure, which the host reports at the line that sets the option. */
  const char* (*named_by)(const perfhost_host* host, const char* option);

  /* Parsers: the file `name` in the folder of an input, or else `name` with .gz or .zst. Sets
   * `*path` to NULL if there is none, or if the input is a pipe. */
  perfhost_status (*beside)(const perfhost_host* host, int32_t input, const char* name,
                            const char** path);
} perfhost_side_file;

#ifdef __cplusplus
}
#endif

#endif
