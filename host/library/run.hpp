// A request under way on a thread of its own.
#pragma once

#include <perfhost/libperfhost.h>

#include <future>
#include <memory>
#include <thread>

#include "library/channel.hpp"

namespace perfhost::host {

class LibraryRun {
 public:
  /// What is wrong with the request ends the channel.
  explicit LibraryRun(const perfhost_request* request);
  LibraryRun(const LibraryRun&) = delete;
  LibraryRun& operator=(const LibraryRun&) = delete;
  /// Cancels. A thread that is stuck, as on a silent pipe, is left to end in its own time.
  ~LibraryRun();

  Channel& channel() const { return *channel_; }

  static void stop_all();

 private:
  /// Cancels, and tells whether the thread has ended in good time.
  bool stop() const;

  std::shared_ptr<Channel> channel_;
  std::future<void> has_stopped_;
  std::thread thread_;
};

/// A stream that keeps the run alive. Nothing if its records are another reader's.
std::optional<ArrowArrayStream> open_stream(const std::shared_ptr<LibraryRun>& run);

}  // namespace perfhost::host
