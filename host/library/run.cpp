#include "library/run.hpp"

#include <cerrno>
#include <cstddef>
#include <set>

#include "library/arrow.hpp"
#include "library/request.hpp"

namespace perfhost::host {
namespace {

constexpr std::size_t min_request_size = offsetof(perfhost_request, context) + sizeof(void*);
constexpr std::chrono::seconds longest_wait_to_stop{1};

struct LiveRuns {
  std::mutex mutex;
  std::set<const LibraryRun*> runs;
};

/// Never destroyed, since a run may be released while the process exits.
LiveRuns& live_runs() {
  static auto* const live = new LiveRuns;
  return *live;
}

bool is_readable(const perfhost_request* request) {
  return request != nullptr && request->struct_size >= min_request_size;
}

std::function<bool()> interruption_of(const perfhost_request* request) {
  if (!is_readable(request) || request->is_interrupted == nullptr) return [] { return false; };
  return [ask = request->is_interrupted, context = request->context] { return ask(context) != 0; };
}

/// Ends the channel with whatever `action` throws.
void report_failure_of(Channel& channel, auto&& action) {
  try {
    action();
  } catch (const NothingToRead& failure) {
    channel.end(PERFHOST_STATE_NO_RECORDS, failure.what());
  } catch (const Failure& failure) {
    const bool is_usage = failure.code() == exit_usage;
    channel.end(is_usage ? PERFHOST_STATE_WRONG_USAGE : PERFHOST_STATE_FAILED, failure.what());
  } catch (const std::bad_alloc&) {
    channel.end(PERFHOST_STATE_FAILED, "out of memory");
  } catch (const std::exception& error) {
    channel.end(PERFHOST_STATE_FAILED, error.what());
  } catch (...) {
    channel.end(PERFHOST_STATE_FAILED, "a plugin threw an exception across the ABI");
  }
}

/// What stands behind an ArrowArrayStream. Its functions give an errno.
struct StreamReader {
  static StreamReader& of(ArrowArrayStream* stream) {
    return *static_cast<StreamReader*>(stream->private_data);
  }

  static int get_schema(ArrowArrayStream* stream, ArrowSchema* out) try {
    *out = export_schema(of(stream).schema);
    return 0;
  } catch (const std::exception&) {
    return ENOMEM;
  }

  static int get_next(ArrowArrayStream* stream, ArrowArray* out) try {
    StreamReader& self = of(stream);
    Channel& channel = self.run->channel();
    const std::optional<Batch> batch = channel.next(self.ticket);
    *out = batch ? export_records(*batch, self.schema) : ArrowArray{};
    return batch || channel.error() == nullptr ? 0 : EIO;
  } catch (const std::exception&) {
    return ENOMEM;
  }

  static const char* get_last_error(ArrowArrayStream* stream) {
    const char* error = of(stream).run->channel().error();
    return error != nullptr ? error : "out of memory";
  }

  static void release(ArrowArrayStream* stream) {
    const std::unique_ptr<StreamReader> self(&of(stream));
    self->run->channel().dismiss(self->ticket);
    stream->release = nullptr;
  }

  std::shared_ptr<LibraryRun> run;
  Schema schema;
  Channel::Ticket ticket;
};

}  // namespace

LibraryRun::LibraryRun(const perfhost_request* request)
    : channel_(std::make_shared<Channel>(interruption_of(request))) {
  report_failure_of(*channel_, [&] {
    if (!is_readable(request)) {
      throw Failure("the request is NULL, or its struct_size is not set", exit_usage);
    }
    std::packaged_task<void()> task([channel = channel_, copy = Request(*request)]() mutable {
      report_failure_of(*channel, [&] { execute(std::move(copy), *channel); });
      channel->end(PERFHOST_STATE_DONE);
    });
    has_stopped_ = task.get_future();
    thread_ = std::thread(std::move(task));
    const std::scoped_lock lock(live_runs().mutex);
    live_runs().runs.insert(this);
  });
}

LibraryRun::~LibraryRun() {
  if (!thread_.joinable()) return;
  stop() ? thread_.join() : thread_.detach();
  const std::scoped_lock lock(live_runs().mutex);
  live_runs().runs.erase(this);
}

bool LibraryRun::stop() const {
  channel_->cancel();
  return has_stopped_.wait_for(longest_wait_to_stop) == std::future_status::ready;
}

void LibraryRun::stop_all() {
  const std::scoped_lock lock(live_runs().mutex);
  for (const LibraryRun* run : live_runs().runs) run->stop();
}

std::optional<ArrowArrayStream> open_stream(const std::shared_ptr<LibraryRun>& run) {
  auto reader = std::make_unique<StreamReader>(StreamReader{run, run->channel().schema()});
  auto ticket = run->channel().admit();
  if (!ticket) return std::nullopt;
  reader->ticket = std::move(*ticket);
  return ArrowArrayStream{StreamReader::get_schema, StreamReader::get_next,
                          StreamReader::get_last_error, StreamReader::release, reader.release()};
}

}  // namespace perfhost::host
