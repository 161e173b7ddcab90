/* The packs that the host searches, for a plugin with data files of its own kind, such as devices.
 * Get it from perfhost_host.extension. The rules at the top of abi.h hold here too. */
#ifndef PERFHOST_EXT_PACKS_H
#define PERFHOST_EXT_PACKS_H

#include <perfhost/abi.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PERFHOST_EXT_PACKS "perfhost.packs/1"

typedef struct perfhost_packs {
  size_t struct_size;
  /* The folder of a pack, from index 0 in the order of precedence; NULL past the end. It is valid
   * until this thread's next call. */
  const char* (*directory)(const perfhost_host* host, int32_t index);
} perfhost_packs;

#ifdef __cplusplus
}
#endif

#endif
