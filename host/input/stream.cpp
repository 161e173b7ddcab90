#include "input/stream.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <fmt/format.h>
#include <poll.h>

#include <algorithm>
#include <cerrno>

#include "support/failure.hpp"

namespace perfhost::host {
namespace {

class FileStream final : public Stream {
 public:
  FileStream(File file, const std::atomic<bool>* is_abandoned)
      : file_(std::move(file)), is_abandoned_(is_abandoned) {}

  std::size_t read_some(char* into, std::size_t size) override {
    constexpr int patience_ms = 100;
    for (pollfd input{file_.get(), POLLIN, 0};
         is_abandoned_ != nullptr && poll(&input, 1, patience_ms) <= 0;) {
      if (*is_abandoned_) throw InputFailure("is no longer needed");
    }
    ssize_t got = 0;
    while ((got = ::read(file_.get(), into, size)) < 0) {
      if (errno != EINTR) throw InputFailure(fmt::format("cannot be read: {}", last_error()));
    }
    consumed_ += got;
    return static_cast<std::size_t>(got);
  }
  std::int64_t consumed() const override { return consumed_; }

  bool is_ready_by(Deadline deadline) override {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - Deadline::clock::now());
    pollfd input{file_.get(), POLLIN, 0};
    return poll(&input, 1, static_cast<int>(std::max<std::int64_t>(left.count(), 0))) > 0;
  }

 private:
  File file_;
  const std::atomic<bool>* is_abandoned_;
  std::int64_t consumed_ = 0;
};

class PrependedStream final : public Stream {
 public:
  PrependedStream(std::string head, StreamPtr rest)
      : head_(std::move(head)), rest_(std::move(rest)) {}

  std::size_t read_some(char* into, std::size_t size) override {
    if (given_ == head_.size()) return rest_->read_some(into, size);
    const std::size_t copied = head_.copy(into, size, given_);
    given_ += copied;
    return copied;
  }
  std::int64_t consumed() const override { return rest_->consumed(); }
  bool is_ready_by(Deadline deadline) override {
    return given_ < head_.size() || rest_->is_ready_by(deadline);
  }

 private:
  std::string head_;
  std::size_t given_ = 0;
  StreamPtr rest_;
};

class ReplayedStream final : public Stream {
 public:
  ReplayedStream(std::string& seen, Stream* rest) : seen_(seen), rest_(rest) {}

  std::size_t read_some(char* into, std::size_t size) override {
    if (given_ == seen_.size() && rest_ != nullptr)
      seen_.append(into, rest_->read_some(into, size));
    const std::size_t copied = seen_.copy(into, size, given_);
    given_ += copied;
    return copied;
  }
  std::int64_t consumed() const override { return rest_ != nullptr ? rest_->consumed() : 0; }
  bool is_ready_by(Deadline deadline) override {
    return given_ < seen_.size() || rest_ == nullptr || rest_->is_ready_by(deadline);
  }

 private:
  std::string& seen_;
  Stream* rest_;
  std::size_t given_ = 0;
};

}  // namespace

StreamPtr replay(std::string& seen, Stream* rest) {
  return std::make_unique<ReplayedStream>(seen, rest);
}

std::size_t Stream::read(char* into, std::size_t size) {
  std::size_t filled = 0;
  while (filled < size) {
    const std::size_t got = read_some(into + filled, size - filled);
    if (got == 0) break;
    filled += got;
  }
  return filled;
}

bool Stream::extend(std::string& text, std::size_t size) {
  while (text.size() < size) {
    const std::size_t had = text.size();
    const std::size_t step = std::min(size - had, std::max<std::size_t>(had, 16384));
    text.resize(had + step);
    text.resize(had + read(text.data() + had, step));
    if (text.size() < had + step) return false;
  }
  return true;
}

StreamPtr read_from(File file, const std::atomic<bool>* is_abandoned) {
  return std::make_unique<FileStream>(std::move(file), is_abandoned);
}

StreamPtr prepend(std::string head, StreamPtr rest) {
  return std::make_unique<PrependedStream>(std::move(head), std::move(rest));
}

std::string read_text_file(const std::string& path, std::size_t most) {
  File file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw InputFailure(fmt::format("cannot be opened: {}", last_error()));
  std::string text;
  if (decode(read_from(std::move(file)))->extend(text, most + 1)) {
    throw InputFailure(fmt::format("is larger than the limit of {} KiB", most >> 10U));
  }
  return text;
}

}  // namespace perfhost::host
