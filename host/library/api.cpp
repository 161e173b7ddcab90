// The functions of libperfhost.h. No exception leaves them.
#include <perfhost/libperfhost.h>

#include "library/arrow.hpp"
#include "library/run.hpp"

struct perfhost_run {
  perfhost::host::Channel& channel() const { return shared->channel(); }

  /// Whether there are, or will be, records to read.
  bool becomes_ready() const {
    channel().wait(PERFHOST_WAIT_READY);
    return channel().error() == nullptr;
  }

  std::shared_ptr<perfhost::host::LibraryRun> shared;  // with its streams
};

const char* perfhost_version() { return PERFHOST_VERSION; }

perfhost_run* perfhost_run_start(const perfhost_request* request) try {
  return new perfhost_run{std::make_shared<perfhost::host::LibraryRun>(request)};
} catch (const std::exception&) {
  return nullptr;
}

perfhost_state perfhost_run_wait(perfhost_run* run, int32_t until) {
  return run->channel().wait(until);
}

perfhost_status perfhost_run_schema(perfhost_run* run, ArrowSchema* out) try {
  if (!run->becomes_ready()) return PERFHOST_FAILED;
  *out = perfhost::host::export_schema(run->channel().schema());
  return PERFHOST_OK;
} catch (const std::exception&) {
  return PERFHOST_FAILED;
}

perfhost_status perfhost_run_stream(perfhost_run* run, ArrowArrayStream* out) try {
  const auto stream = run->becomes_ready() ? open_stream(run->shared) : std::nullopt;
  if (!stream) return PERFHOST_FAILED;
  *out = *stream;
  return PERFHOST_OK;
} catch (const std::exception&) {
  return PERFHOST_FAILED;
}

const char* perfhost_run_error(const perfhost_run* run) { return run->channel().error(); }

const perfhost_report* perfhost_run_report(const perfhost_run* run, int32_t index) {
  return run->channel().report(static_cast<std::size_t>(index));
}

const perfhost_survey* perfhost_run_survey(const perfhost_run* run) {
  return run->channel().survey();
}

void perfhost_run_cancel(perfhost_run* run) { run->channel().cancel(); }

void perfhost_cancel_all() { perfhost::host::LibraryRun::stop_all(); }

void perfhost_run_free(perfhost_run* run) { delete run; }
