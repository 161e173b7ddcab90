/* The callbacks and destructors of the Python package. Written in Python, each of them would
 * swallow a KeyboardInterrupt that arrives as it runs.
 *
 * These few functions of Python's stable ABI are declared here, so that one build serves every
 * interpreter and needs the headers of none. */
#include <perfhost/libperfhost.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct PyObject PyObject;
PyObject* PyCapsule_New(void* pointer, const char* name, void (*destructor)(PyObject*));
void* PyCapsule_GetPointer(PyObject* capsule, const char* name);
PyObject* PyErr_NoMemory(void);
int PyErr_CheckSignals(void);
void PyErr_Fetch(PyObject** type, PyObject** value, PyObject** traceback);
void PyErr_Restore(PyObject* type, PyObject* value, PyObject* traceback);
int PyGILState_Ensure(void);
void PyGILState_Release(int state);
int Py_AddPendingCall(int (*function)(void*), void* argument);

/* ---- Capsules; call with the GIL ---- */

static const char run_name[] = "perfhost_run";

static void free_run(PyObject* capsule) {
  perfhost_run_free(PyCapsule_GetPointer(capsule, run_name));
}

PyObject* perfhost_python_own_run(perfhost_run* run) {
  PyObject* capsule = PyCapsule_New(run, run_name, free_run);
  if (capsule == NULL) perfhost_run_free(run);
  return capsule;
}

/* Those of the Arrow PyCapsule Interface, each around a zeroed struct. */

static const char stream_name[] = "arrow_array_stream";
static const char schema_name[] = "arrow_schema";

static void free_stream(PyObject* capsule) {
  struct ArrowArrayStream* stream = PyCapsule_GetPointer(capsule, stream_name);
  if (stream->release != NULL) stream->release(stream);
  free(stream);
}

static void free_schema(PyObject* capsule) {
  struct ArrowSchema* schema = PyCapsule_GetPointer(capsule, schema_name);
  if (schema->release != NULL) schema->release(schema);
  free(schema);
}

static PyObject* new_capsule(size_t size, const char* name, void (*destructor)(PyObject*)) {
  void* content = calloc(1, size);
  if (content == NULL) return PyErr_NoMemory();
  PyObject* capsule = PyCapsule_New(content, name, destructor);
  if (capsule == NULL) free(content);
  return capsule;
}

PyObject* perfhost_python_new_stream(void) {
  return new_capsule(sizeof(struct ArrowArrayStream), stream_name, free_stream);
}

PyObject* perfhost_python_new_schema(void) {
  return new_capsule(sizeof(struct ArrowSchema), schema_name, free_schema);
}

/* ---- Ctrl-C ---- */

/* What a signal handler raised, until Python code runs again. Only the main thread touches it. */
static PyObject *raised_type, *raised_value, *raised_traceback;

static int raise_again(void* unused) {
  (void)unused;
  PyErr_Restore(raised_type, raised_value, raised_traceback);
  raised_type = NULL;
  return -1;
}

/* For perfhost_request.is_interrupted: runs Python's signal handlers, with or without the GIL. */
int32_t perfhost_python_is_interrupted(void* unused) {
  (void)unused;
  /* Handlers run on the main thread alone, and another could wait for the GIL for ever. */
  if (syscall(SYS_gettid) != getpid()) return 0;
  const int state = PyGILState_Ensure();
  const int has_raised = raised_type == NULL && PyErr_CheckSignals() != 0;
  if (has_raised) {
    PyErr_Fetch(&raised_type, &raised_value, &raised_traceback);
    if (Py_AddPendingCall(raise_again, NULL) != 0) raised_type = NULL;
  }
  PyGILState_Release(state);
  return has_raised;
}
