/* Removes what terminals, launchers and log drivers add to a program's lines. A parser that leaves
 * this to the host reads whatever a later host learns to. The functions need no perfhost_host, and
 * may be called on any thread at any time; to have them in `score`, see perfhost_plugin.connect.
 * The rules at the top of abi.h hold here too. */
#ifndef PERFHOST_EXT_LINES_H
#define PERFHOST_EXT_LINES_H

#include <perfhost/abi.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PERFHOST_EXT_LINES "perfhost.lines/1"

/* The caller sets `struct_size`. `text` and `origin` point into the line that was given, or into
 * memory of the host's that lasts until this thread calls the same function again. */
typedef struct perfhost_line {
  size_t struct_size;
  perfhost_bytes text;
  perfhost_bytes origin; /* the process that printed it, as a value of `scope`; may be empty */
  int32_t prefixes;      /* how many were removed */
  int32_t is_partial;    /* a container's runtime has split the line, and more follows */
  int32_t is_repeated;   /* Ray has left out lines like it */
} perfhost_line;

/* The functions that return a status fail only for want of memory. */
typedef struct perfhost_lines {
  size_t struct_size;

  /* Gives `text` and `is_partial` for a line without its newline: no colours, no control characters
   * but tab and carriage return, and no wrapping by Docker. A line needs this only if it holds a
   * byte below 0x20, or starts with `{` or a byte order mark. */
  perfhost_status (*clean)(perfhost_bytes line, perfhost_line* cleaned);

  /* Removes up to `max_prefixes` from a clean line; `text` is then a part of it. Many lines start
   * as a host's name does, so one is removed only if `has_hosts`. */
  perfhost_status (*strip_prefixes)(perfhost_bytes line, int32_t has_hosts, int32_t max_prefixes,
                                    perfhost_line* stripped);

  /* `has_hosts` for the input that starts with `head`, of which 64 KiB are enough. */
  int32_t (*names_hosts)(perfhost_bytes head);
} perfhost_lines;

#ifdef __cplusplus
}
#endif

#endif
