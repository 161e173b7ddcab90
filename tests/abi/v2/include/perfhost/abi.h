/* The perfhost plugin ABI: all that passes between the host and a plugin. C11 and C++20.
 *
 * Rules for the whole header:
 * - A struct that starts with `struct_size` grows only at its end. Its writer sets that member to
 *   sizeof the struct, and its reader touches no member beyond it.
 * - Text is UTF-8 and ends with a NUL, unless it is a perfhost_bytes.
 * - A pointer given to a function is valid until that function returns; the callee copies what it
 *   keeps. Exceptions to this are stated where they apply.
 * - No exception or longjmp crosses the boundary. Whoever allocates frees.
 * - A plugin never prints or exits. It reports an error and returns PERFHOST_FAILED.
 * - A plugin is never unloaded.
 */
#ifndef PERFHOST_ABI_H
#define PERFHOST_ABI_H

#include <perfhost/arrow.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PERFHOST_ABI_VERSION 1

typedef int32_t perfhost_status;
enum { PERFHOST_OK = 0, PERFHOST_FAILED = 1 };

typedef struct perfhost_bytes {
  const char* data;
  size_t size;
} perfhost_bytes;

/* ---- Records ---- */

/* Column types, as the Arrow formats "b", "l", "g" and "u". */
enum { PERFHOST_BOOL = 1, PERFHOST_INT = 2, PERFHOST_FLOAT = 3, PERFHOST_TEXT = 4 };

/* What a column holds once several records are merged into one. */
enum {
  PERFHOST_FOLD_SAME = 0, /* its value if that is the same throughout, else null */
  PERFHOST_FOLD_SUM = 1,
  PERFHOST_FOLD_MEAN = 2, /* weighted by calls */
  PERFHOST_FOLD_MIN = 3,
  PERFHOST_FOLD_MAX = 4,
  PERFHOST_FOLD_RATE = 5 /* mean weighted by time_ms * calls */
};

/* What a column says about a record. */
enum {
  /* The host decides: for a parser by the column's name, and for a transform by the input's column
   * that it is made from, or that has its name. */
  PERFHOST_ROLE_UNSTATED = 0,
  PERFHOST_ROLE_KERNEL = 1, /* records that differ in it are of different kernels */
  PERFHOST_ROLE_OTHER = 2,  /* a measurement, or a circumstance of the call */
  /* As OTHER, and it gives way to a column of the same name that a later stage adds. */
  PERFHOST_ROLE_CONTEXT = 3
};

typedef struct perfhost_column {
  size_t struct_size;
  const char* name;
  const char* help;
  int32_t type;
  int32_t fold;
  int32_t role; /* since release 2; input_column never gives UNSTATED */
} perfhost_column;

/* What a child of a batch's array holds. This struct never grows. */
typedef struct perfhost_child {
  int32_t column; /* among those settled at bind, or PERFHOST_KEY */
  int32_t type;   /* that column's; unused for the key */
} perfhost_child;

/* The child of `calls` that holds each record's row of `kernels`: int32, never null. */
enum { PERFHOST_KEY = -1 };

/* Records as two Arrow struct arrays, with offset 0 throughout and no nesting. `calls` has a row
 * per record. `kernels` has a row per descriptor that some record of the batch uses; a flat batch
 * has no key and leaves `kernels` zeroed. Keys mean nothing outside their batch.
 *
 * `kernel_children` and `call_children` have an entry for each child of their array. A column may
 * change tables from batch to batch. One that is in neither is null throughout.
 *
 * The callee may take the two arrays, by copying them and clearing their `release`. The caller
 * releases what is left. Arrays never change, and may be released on any thread. */
typedef struct perfhost_batch {
  size_t struct_size;
  struct ArrowArray kernels;
  struct ArrowArray calls;
  const perfhost_child* kernel_children;
  const perfhost_child* call_children;
} perfhost_batch;

/* ---- Options ---- */

enum {
  PERFHOST_OPTION_BOOL = 1,
  PERFHOST_OPTION_INT = 2,
  PERFHOST_OPTION_FLOAT = 3,
  PERFHOST_OPTION_TEXT = 4,
  PERFHOST_OPTION_LIST = 5,  /* of text */
  PERFHOST_OPTION_PATH = 6,  /* resolved against its `directory`, and guarded as an input is */
  PERFHOST_OPTION_OUTPUT = 7 /* a path that the stage writes, or "-" for standard output */
};

typedef struct perfhost_option {
  size_t struct_size;
  const char* name;
  const char* help;
  const char* default_text;   /* as shown to users; NULL if there is no default */
  const char* const* choices; /* ends with NULL; NULL allows any value */
  int32_t type;
  int32_t required;
} perfhost_option;

/* A value that the host has checked against its perfhost_option. */
typedef struct perfhost_value {
  size_t struct_size;
  int64_t integer;          /* BOOL and INT */
  double number;            /* FLOAT */
  const char* const* texts; /* the other types; ends with NULL */
  const char* directory;    /* where a relative path in it starts; "" is the working directory */
} perfhost_value;

/* ---- What the host does for a plugin ---- */

enum {
  PERFHOST_NOTE = 1,         /* worth knowing, such as an assumption */
  PERFHOST_WARNING = 2,      /* the result may mislead */
  PERFHOST_MALFORMED = 3,    /* parsers: a record was skipped; fatal under --strict */
  PERFHOST_CHECK_FAILED = 4, /* the run finishes, publishes its files and exits 3 */
  PERFHOST_ERROR = 5         /* the call that reports it fails */
};

typedef struct perfhost_report {
  size_t struct_size;
  const char* message;
  /* May be NULL. MALFORMED: a short phrase, under which lines are counted. NOTE and WARNING: only
   * the first report of a topic is shown, as is only the first of equal messages. */
  const char* topic;
  const char* option; /* the option at fault, or NULL */
  int64_t line;       /* parsers: the line at fault, or 0 */
  int32_t severity;
} perfhost_report;

/* The topic of a parser's note that its input rightly gives no record, for instance because it only
 * describes the other inputs. The message is shown after the input's name. */
#define PERFHOST_TOPIC_PASSED_OVER "perfhost.passed-over"

typedef struct perfhost_output perfhost_output;

/* Call these only from within a call by the host, on its thread. The pointer given to a stream's
 * `bind` is valid until `destroy`, and the one given to `open_worker` until `close_worker`.
 * After a failure, which the host has recorded, return PERFHOST_FAILED without a report. */
typedef struct perfhost_host perfhost_host;
struct perfhost_host {
  size_t struct_size;
  void* context;              /* the host's own */
  const char* data_directory; /* of the installation, such as PREFIX/share/perfhost */

  /* Abilities beyond this struct, by name; NULL if the host lacks one. See the folder ext. The
   * result is constant and lives as long as the process. */
  const void* (*extension)(const perfhost_host* host, const char* name);
  void (*report)(const perfhost_host* host, const perfhost_report* report);

  /* After bind: whether anything downstream reads this column of the stage, or of the step. */
  int32_t (*is_wanted)(const perfhost_host* host, int32_t column);
  /* After bind: passes records on. A sink has none to pass. */
  perfhost_status (*emit)(const perfhost_host* host, perfhost_batch* batch);

  /* Parsers: counts lines that rightly gave no record, under a short noun such as "header". */
  void (*skip_lines)(const perfhost_host* host, const char* reason, int64_t count);
  /* Parsers: shows the host lines of another format, which it may recognise. Counts nothing. */
  void (*foreign_text)(const perfhost_host* host, perfhost_bytes text);
  /* Parsers: sets the state in which this chunk ends. Without a call, it is the entry state. */
  void (*set_state)(const perfhost_host* host, perfhost_bytes state);

  /* Streams and steps, after bind: opens a file, or standard output for "-". The host closes it,
   * and it appears under its name only if the run succeeds. NULL on failure. */
  perfhost_output* (*open_output)(const perfhost_host* host, const char* path);
  perfhost_status (*write_output)(const perfhost_host* host, perfhost_output* output,
                                  perfhost_bytes bytes);
  /* In place of write_output: the name of an empty temporary file, for a library that needs one.
   * Close it before `finish` returns. The name is valid until `destroy`; NULL on failure. */
  const char* (*output_file)(const perfhost_host* host, perfhost_output* output);
  /* Columns of the terminal behind an output, or 0 if there is none. */
  int32_t (*terminal_width)(const perfhost_host* host, perfhost_output* output);

  /* Streams: shows the progress of long work. Fails once the run has been cancelled. */
  perfhost_status (*progress)(const perfhost_host* host, int64_t done, int64_t total);
  /* Streams: what the run has told the user so far, from index 0; NULL past the end. In a sink's
   * `finish` that includes all of parsers and transforms. Valid until the next call of this. */
  const perfhost_report* (*earlier_report)(const perfhost_host* host, int32_t index);
};

/* ---- Bind: options are read and columns settled before any data flows ---- */

enum {
  PERFHOST_STEP_REPLACE = 0, /* a new column replaces one of the same name */
  PERFHOST_STEP_FILL = 1,    /* it fills only the nulls of one of the same name */
  PERFHOST_STEP_KEEP = 2     /* adds nothing; emits one BOOL column, true for records to keep */
};

/* A pure function of each record. */
typedef struct perfhost_step {
  size_t struct_size;
  const int32_t* reads; /* results of read_column; -1 stands for a column of nulls */
  size_t read_count;
  const perfhost_column* const* adds; /* ends with NULL */
  int32_t mode;
  void* data; /* given to `run`; valid until `destroy` */
  /* Any thread, concurrently. Column i of `in` is reads[i]. Emits one flat batch of as many rows,
   * whose column i is adds[i]. When the step reads only kernel columns, the rows are kernels. */
  perfhost_status (*run)(void* data, const perfhost_host* host, perfhost_batch* in);
} perfhost_step;

/* The binder, and all that it returns, is valid until `bind` returns. */
typedef struct perfhost_binder perfhost_binder;
struct perfhost_binder {
  size_t struct_size;
  void* context; /* the host's own */
  const perfhost_host* host;

  /* NULL if the pipeline does not set it. */
  const perfhost_value* (*option)(const perfhost_binder* binder, const char* name);

  /* The inputs of a parser are files, named by path; others are stages, named by id. */
  int32_t (*input_count)(const perfhost_binder* binder);
  const char* (*input_name)(const perfhost_binder* binder, int32_t input);
  /* Parsers: the first `size` bytes of an input, fewer only if it ends. Valid to the next peek. */
  perfhost_bytes (*peek)(const perfhost_binder* binder, int32_t input, size_t size);

  /* An input's columns, from index 0; NULL past the end. Those of earlier steps are included. */
  const perfhost_column* (*input_column)(const perfhost_binder* binder, int32_t input,
                                         int32_t index);
  /* Declares that the stage reads a column, and gives its index. A column that nobody reads
   * arrives as null. If there is none, the host reports that against `option` (may be NULL),
   * returns -1, and fails the bind once it returns. */
  int32_t (*read_column)(const perfhost_binder* binder, int32_t input, const char* name,
                         const char* option);
  /* Parsers and stream transforms: appends an output column and gives its index. If it is made
   * from an input's column, that one is read whenever this one is wanted; else pass -1 for both. */
  int32_t (*add_column)(const perfhost_binder* binder, const perfhost_column* column,
                        int32_t from_input, int32_t from_column);
  /* Row transforms: appends a step. All other columns pass through. */
  void (*add_step)(const perfhost_binder* binder, const perfhost_step* step);
};

/* ---- What a plugin does for the host ---- */

/* Part of an input, decompressed and without a byte order mark. UTF-16 has become UTF-8; other
 * bytes are as they came, so they may not be valid UTF-8. */
typedef struct perfhost_chunk {
  size_t struct_size;
  perfhost_bytes bytes; /* whole lines, unless PERFHOST_RAW_BYTES; the last may lack its newline */
  perfhost_bytes state; /* in which the chunk before ended; empty for the first */
  int64_t first_line;   /* number lines from this; the host rebases them if it is a guess */
  int32_t input;
} perfhost_chunk;

typedef struct perfhost_parser {
  size_t struct_size;
  /* Any thread, any time: 0 if the head of an input is not of this format, 100 if it certainly is.
   * The head may end within a line. At 10 or less the host looks further for a better parser. */
  int32_t (*score)(perfhost_bytes head);
  /* Workers of one instance run concurrently; each is used by one thread at a time. A serial parser
   * gets a new worker for each input, and that input's chunks in order. NULL on failure. */
  void* (*open_worker)(void* instance, const perfhost_host* host);
  /* Emits any number of batches. Under PERFHOST_PARALLEL it also sets `*lines` to the number of
   * lines in the chunk, and all it does must follow from the chunk alone: the state may be a wrong
   * guess, and then the host discards what was emitted and reported, and calls again. */
  perfhost_status (*parse)(void* worker, const perfhost_chunk* chunk, int64_t* lines);
  /* Serial parsers, after an input's last chunk: emits what was held back. May be NULL. */
  perfhost_status (*finish)(void* worker);
  void (*close_worker)(void* worker);
} perfhost_parser;

/* A transform with state, or a sink. Calls come one at a time, not always on the same thread. */
typedef struct perfhost_stream {
  size_t struct_size;
  /* The batches of each input come in order; those of different inputs may interleave. */
  perfhost_status (*consume)(void* instance, int32_t input, perfhost_batch* batch);
  /* After all inputs have ended, also if they gave no batch. Not called if the run has failed. */
  perfhost_status (*finish)(void* instance);
} perfhost_stream;

enum { PERFHOST_KIND_PARSER = 1, PERFHOST_KIND_TRANSFORM = 2, PERFHOST_KIND_SINK = 3 };

enum {
  PERFHOST_PARALLEL = 1,        /* parsers: see perfhost_parser.parse */
  PERFHOST_RAW_BYTES = 2,       /* serial parsers: chunks may end anywhere */
  PERFHOST_SEPARATE_INPUTS = 4, /* streams: several inputs are not concatenated into one */
  PERFHOST_FALLBACK = 8         /* parsers: asked for a score only if no other gives over 10 */
};

/* The descriptor, and all it points to, is constant and lives as long as the process. */
typedef struct perfhost_plugin {
  uint32_t abi_version; /* first in every version; the host reads nothing else if it differs */
  size_t struct_size;
  const char* name;    /* the file is NAME.so */
  const char* summary; /* one line */
  const char* details; /* Markdown; may be NULL */
  int32_t kind;
  uint32_t flags;
  const perfhost_option* const* options; /* ends with NULL; may be NULL */
  /* For `describe`, and to tell users which stage gives a column. Ends with NULL; may be NULL. */
  const perfhost_column* const* columns;

  /* Makes the instance for one stage, or reports errors and returns NULL. It must create no file:
   * `perfhost check` binds too. Instances share nothing and may be used on different threads. */
  void* (*bind)(const perfhost_binder* binder);
  /* The last call on an instance, after its workers are closed. It must not call the host. */
  void (*destroy)(void* instance);

  const perfhost_parser* parser; /* parsers only */
  const perfhost_stream* stream; /* sinks, and transforms that add no steps */

  /* Since release 2; may be NULL. A host calls it after loading and before any other function, with
   * its perfhost_host.extension for code that has no perfhost_host, such as `score`. Several runs
   * in one process may each call it, on any thread. */
  void (*connect)(const void* (*extension)(const char* name));
  /* Since release 2; may be NULL. For `perfhost check-plugin` to show: which of its author's
   * optional functions a language layer has found, and which not. */
  const char* hooks;
} perfhost_plugin;

/* The one symbol that a plugin exports. Any thread, any time. */
__attribute__((visibility("default"))) const perfhost_plugin* perfhost_entry(void);

#ifdef __cplusplus
}
#endif

#endif
