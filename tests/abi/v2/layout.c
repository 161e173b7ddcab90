/* What release 2 added to ABI 1, on 64-bit systems. Compiled against the frozen headers and against
 * today's, in which a struct may only have grown at its end. */
#include <perfhost/ext/file_input.h>
#include <perfhost/ext/lines.h>
#include <perfhost/ext/packs.h>
#include <perfhost/ext/side_file.h>
#include <perfhost/ext/tasks.h>

#define AT(type, member, offset) _Static_assert(offsetof(type, member) == (offset), #member)
#define IS(constant, value) _Static_assert((constant) == (value), #constant)
#ifdef FROZEN
#define SIZE(type, size) _Static_assert(sizeof(type) == (size), #type)
#else
#define SIZE(type, size) _Static_assert(sizeof(type) >= (size), #type)
#endif

AT(perfhost_column, role, 32);
SIZE(perfhost_column, 40);

AT(perfhost_plugin, connect, 96);
AT(perfhost_plugin, hooks, 104);
SIZE(perfhost_plugin, 112);

AT(perfhost_file_input, struct_size, 0);
AT(perfhost_file_input, take_files, 8);
AT(perfhost_file_input, path, 16);
AT(perfhost_file_input, take_file, 24);
SIZE(perfhost_file_input, 32);

AT(perfhost_side_file, struct_size, 0);
AT(perfhost_side_file, named_by, 8);
AT(perfhost_side_file, beside, 16);
SIZE(perfhost_side_file, 24);

AT(perfhost_line, struct_size, 0);
AT(perfhost_line, text, 8);
AT(perfhost_line, origin, 24);
AT(perfhost_line, prefixes, 40);
AT(perfhost_line, is_partial, 44);
AT(perfhost_line, is_repeated, 48);
SIZE(perfhost_line, 56);

AT(perfhost_lines, struct_size, 0);
AT(perfhost_lines, clean, 8);
AT(perfhost_lines, strip_prefixes, 16);
AT(perfhost_lines, names_hosts, 24);
SIZE(perfhost_lines, 32);

AT(perfhost_packs, struct_size, 0);
AT(perfhost_packs, directory, 8);
SIZE(perfhost_packs, 16);

AT(perfhost_tasks, struct_size, 0);
AT(perfhost_tasks, start, 8);
AT(perfhost_tasks, wait, 16);
SIZE(perfhost_tasks, 24);

IS(PERFHOST_ROLE_UNSTATED, 0);
IS(PERFHOST_ROLE_KERNEL, 1);
IS(PERFHOST_ROLE_OTHER, 2);
IS(PERFHOST_ROLE_CONTEXT, 3);
