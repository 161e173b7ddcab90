/* libperfhost: runs a pipeline within another program, and gives its records as Arrow batches.
 * C11 and C++20. The rules at the top of abi.h hold here too.
 *
 * The library prints nothing, runs no sink, installs no signal handler and maps no file. It finds
 * plugins, pipelines and devices in the installation that holds it. Any thread may call any
 * function. */
#ifndef PERFHOST_LIBPERFHOST_H
#define PERFHOST_LIBPERFHOST_H

#include <perfhost/abi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The layout and the guard are those of https://arrow.apache.org/docs/format/CStreamInterface.html
 */
#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE
struct ArrowArrayStream {
  int (*get_schema)(struct ArrowArrayStream*, struct ArrowSchema* out);
  int (*get_next)(struct ArrowArrayStream*, struct ArrowArray* out);
  const char* (*get_last_error)(struct ArrowArrayStream*);
  void (*release)(struct ArrowArrayStream*);
  void* private_data;
};
#endif

/* A run may be spread over machines: SURVEY once, PARTIAL on each input, then MERGE if the survey
 * asks for it. The requests must agree in pipeline, parameters, options and stage. */
enum {
  PERFHOST_PHASE_WHOLE = 0,
  /* Plans on the heads of all inputs. Gives no record, the columns of PARTIAL, and a
   * perfhost_survey. Refuses, by name, a stage that cannot be spread. */
  PERFHOST_PHASE_SURVEY = 1,
  /* The parser, the row stages and, if one follows, the first half of an aggregate. */
  PERFHOST_PHASE_PARTIAL = 2,
  /* The aggregate's second half, and all that follows it. */
  PERFHOST_PHASE_MERGE = 3
};

/* Zero it, then set `struct_size` and what you need. Each list ends with NULL, and may be NULL. */
typedef struct perfhost_request {
  size_t struct_size;
  const char* pipeline;          /* a shipped pipeline's name, or a file */
  const char* pipeline_text;     /* TOML, in place of `pipeline` */
  const char* const* inputs;     /* as on the command line: positional parameters come first */
  const char* const* parameters; /* NAME=VALUE; a list takes commas or repeats */
  const char* const* options;    /* STAGE.OPTION=VALUE, as for --set */
  const char* const* plugin_path;
  /* The id of the stage whose records are wanted. NULL: what the pipeline would write as CSV. */
  const char* stage;
  int32_t threads;    /* 0: one for each core */
  int32_t strict;     /* as --strict */
  int32_t keep_going; /* as --keep-going */

  int32_t phase;
  const char* survey_token; /* PARTIAL and MERGE: perfhost_survey.token */
  /* MERGE: the records of all PARTIAL runs, in the order of their inputs. perfhost_run_start reads
   * them; the caller releases the stream. */
  struct ArrowArrayStream* partials;

  /* May be NULL. A thread that waits for the run calls this several times a second, and anything
   * but 0 cancels the run. It must stay callable until the run and its streams are released. */
  int32_t (*is_interrupted)(void* context);
  void* context;
} perfhost_request;

typedef struct perfhost_survey {
  size_t struct_size;
  const char* const* inputs; /* the files that would be read, in order; ends with NULL */
  const char* token;         /* opaque; gives every phase the columns of a run over all inputs */
  int32_t needs_merge;       /* if 0, the records of the PARTIAL runs are the result */
} perfhost_survey;

typedef int32_t perfhost_state;
enum {
  PERFHOST_STATE_RUNNING = 0,
  PERFHOST_STATE_DONE = 1,
  PERFHOST_STATE_FAILED = 2,      /* the command line exits 1 */
  PERFHOST_STATE_NO_RECORDS = 3,  /* it exits 1 because an input holds no record */
  PERFHOST_STATE_WRONG_USAGE = 4, /* it exits 2 */
  PERFHOST_STATE_CANCELLED = 5
};

enum {
  PERFHOST_WAIT_NONE = 0,
  /* Until the run ends, or pauses because about 65,536 records wait to be read. */
  PERFHOST_WAIT_READY = 1,
  /* Until the run ends. It no longer pauses, so it holds all records that are not yet read. */
  PERFHOST_WAIT_END = 2
};

typedef struct perfhost_run perfhost_run;

#pragma GCC visibility push(default)

/* Such as "1.0.0". */
const char* perfhost_version(void);

/* Starts a run on threads of its own. A wrong request gives a run that has failed; NULL means that
 * memory ran out. */
perfhost_run* perfhost_run_start(const perfhost_request* request);

/* `until` is one of PERFHOST_WAIT_*. Every state but RUNNING is final. */
perfhost_state perfhost_run_wait(perfhost_run* run, int32_t until);

/* These two first wait as for PERFHOST_WAIT_READY, and fail unless the run is RUNNING or DONE.
 * Columns are nullable bool, int64, float64 and utf8.
 *
 * A run that is DONE before any record is read gives any number of streams, each of all records.
 * Any other gives one, and then fails; releasing that one unread allows another, and releasing it
 * half read cancels the run. A stream and its batches stay valid after perfhost_run_free. */
perfhost_status perfhost_run_schema(perfhost_run* run, struct ArrowSchema* out);
perfhost_status perfhost_run_stream(perfhost_run* run, struct ArrowArrayStream* out);

/* What these three give is valid until perfhost_run_free. */

/* The command line's message for a run that has failed or was cancelled; else NULL. */
const char* perfhost_run_error(const perfhost_run* run);
/* The notes and warnings so far, from index 0; NULL past the end. */
const perfhost_report* perfhost_run_report(const perfhost_run* run, int32_t index);
/* NULL unless this is a survey that is DONE. */
const perfhost_survey* perfhost_run_survey(const perfhost_run* run);

/* Does not wait, and does nothing to a run that has ended. */
void perfhost_run_cancel(perfhost_run* run);

/* Cancels every run, and waits for their threads; for a second at most if one is stuck on a pipe.
 * Call it before the process exits, unless all runs and streams have been released. */
void perfhost_cancel_all(void);

/* The last call on a run, which may be NULL. The run is cancelled once it has no stream either. */
void perfhost_run_free(perfhost_run* run);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
