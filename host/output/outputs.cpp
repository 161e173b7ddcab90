#include "output/outputs.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <perfhost/number.hpp>

#include "output/compression.hpp"
#include "support/failure.hpp"

namespace perfhost::host {
namespace {

std::optional<struct stat> status_of(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

/// The descriptor that a path names. Such a file is appended to as it is, never replaced.
std::optional<std::int64_t> descriptor_of(std::string_view path) {
  if (is_stdout(std::string(path))) return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  return consume(path, "/dev/fd/") || consume(path, "/proc/self/fd/") ? to_int(path) : std::nullopt;
}

bool is_device(const std::string& path) {
  const auto status = status_of(path);
  return descriptor_of(path) || (status && !S_ISREG(status->st_mode) && !S_ISDIR(status->st_mode));
}

/// Absolute, and with links followed, also one whose target does not exist yet.
std::filesystem::path real_path(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  fs::path real = fs::absolute(path, error);
  for (int hops = 0; hops < 40 && fs::is_symlink(real, error); ++hops) {
    real = real.parent_path() / fs::read_symlink(real, error);
  }
  const fs::path canonical = fs::weakly_canonical(real, error);
  return error ? real.lexically_normal() : canonical;
}

/// SQLite would apply the old database's journal to the new one.
void check_no_journal(const std::string& path, const std::string& target) {
  for (const char* ending : {"-wal", "-journal"}) {
    const auto journal = status_of(target + ending);
    if (!journal || (journal->st_size == 0 && std::string_view(ending) != "-wal")) continue;
    throw Failure(
        fmt::format("cannot replace '{0}': '{0}{1}' shows that another program has it open; close "
                    "that, or write to another path",
                    path, ending));
  }
}

/// Holds back the signals that end a run, so that it publishes all its files or none.
class Uninterrupted {
 public:
  Uninterrupted() {
    sigset_t blocked;
    sigemptyset(&blocked);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&blocked, signal);
    pthread_sigmask(SIG_BLOCK, &blocked, &before_);
  }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

bool is_stdout(const std::string& path) { return path == "-" || path == "/dev/stdout"; }

void PathClaims::add_input(const std::string& path) {
  const auto status = status_of(path == "-" ? "/dev/stdin" : path);
  if (status && S_ISREG(status->st_mode)) inputs_[{status->st_dev, status->st_ino}] = {path};
}

std::optional<std::string> PathClaims::add_side_file(const std::string& path,
                                                     const std::string& reader) {
  const auto status = status_of(path);
  if (!status || !S_ISREG(status->st_mode)) return std::nullopt;
  Input& input =
      inputs_.try_emplace({status->st_dev, status->st_ino}, Input{path, reader}).first->second;
  if (input.sole_reader != reader) input.sole_reader.clear();
  const auto known = writers_.find(real_path(path).string());
  if (known == writers_.end() || known->second == reader) return std::nullopt;
  return fmt::format("it reads '{}', which {} writes; write to another path", path, known->second);
}

std::optional<std::string> PathClaims::conflict(const std::string& path,
                                                const std::string& writer) const {
  if (path.empty()) return "the output path is empty; give a file, or - for standard output";
  if (is_device(path)) return std::nullopt;
  if (const auto status = status_of(path)) {
    const auto input = inputs_.find({status->st_dev, status->st_ino});
    if (input != inputs_.end() && (writer.empty() || writer != input->second.sole_reader)) {
      return fmt::format("the output '{}' is also the input '{}'; write to another path", path,
                         input->second.path);
    }
  }
  const auto known = writers_.find(real_path(path).string());
  if (known == writers_.end()) return std::nullopt;
  return fmt::format("'{}' is already written by {}; give each a path of its own", path,
                     known->second);
}

std::optional<std::string> PathClaims::claim(const std::string& path, const std::string& writer) {
  auto found = conflict(path, writer);
  if (!found) writers_.emplace(real_path(path).string(), writer);
  return found;
}

void check_writable(const std::string& path) {
  if (is_device(path)) return;
  std::filesystem::path existing = real_path(path);
  check_no_journal(path, existing);
  if (std::error_code missing;
      path.ends_with('/') || std::filesystem::is_directory(existing, missing))
    throw Failure(fmt::format("cannot write '{}': Is a directory", path));
  if (status_of(existing)) {
    if (access(existing.c_str(), W_OK) != 0) {
      throw Failure(fmt::format("cannot write '{}': {}", path, last_error()));
    }
    return;
  }
  while (!status_of(existing) && existing.has_relative_path()) existing = existing.parent_path();
  if (access((existing / ".").c_str(), W_OK | X_OK) != 0) {
    throw Failure(
        fmt::format("cannot write '{}' in '{}': {}", path, existing.string(), last_error()));
  }
}

OutputFile::OutputFile(std::string path, bool is_direct) : path_(std::move(path)) {
  if (is_device(path_)) {
    const auto descriptor = descriptor_of(path_);
    device_ = File(descriptor ? fcntl(static_cast<int>(*descriptor), F_DUPFD_CLOEXEC, 3)
                              : ::open(path_.c_str(), O_WRONLY | O_CLOEXEC));
    if (!device_) fail();
    if (is_stdout(path_) && !is_direct) file_name();
    return;
  }
  const std::filesystem::path target = real_path(path_);
  const auto old = status_of(target);
  errno = EISDIR;
  if (path_.ends_with('/') || (old && S_ISDIR(old->st_mode))) fail();
  target_ = target.string();
  make_folders(target.parent_path());
  open_temporary(target.parent_path() / ('.' + target.filename().string().substr(0, 200)));
  if (old) fchmod(file_.get(), old->st_mode & 0777U);
}

void OutputFile::make_folders(const std::string& folder) {
  if (status_of(folder)) return;
  make_folders(std::filesystem::path(folder).parent_path());
  if (mkdir(folder.c_str(), 0777) == 0) {
    folders_.emplace_back(folder);
  } else if (errno != EEXIST) {
    fail();
  }
}

void OutputFile::open_temporary(const std::string& stem) {
  static std::atomic<unsigned> counter;
  const mode_t mode = target_.empty() ? 0600 : 0666;
  do {
    // It is listed before it exists, so that a signal at any moment removes it.
    temporary_ =
        std::make_unique<Temporary>(fmt::format("{}.{}-{}.tmp", stem, getpid(), counter++));
    file_ = File(::open(temporary_->path().c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    if (!file_) temporary_->keep();
  } while (!file_ && errno == EEXIST);
  if (!file_) fail();
}

const std::string& OutputFile::file_name() {
  if (!temporary_) open_temporary(std::filesystem::temp_directory_path() / "perfhost");
  return temporary_->path();
}

bool OutputFile::write(std::string_view bytes) { return write_to(file_ ? file_ : device_, bytes); }

bool OutputFile::write_to(const File& file, std::string_view bytes) {
  while (!bytes.empty() && !reader_is_gone_) {
    const ssize_t written = ::write(file.get(), bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EPIPE) {
      reader_is_gone_ = true;
    } else if (errno == EAGAIN) {
      pollfd until_writable{file.get(), POLLOUT, 0};
      poll(&until_writable, 1, -1);
    } else if (errno != EINTR) {
      fail();
    }
  }
  return !reader_is_gone_;
}

int OutputFile::terminal_width() const {
  winsize size{};
  if (!device_ || ioctl(device_.get(), TIOCGWINSZ, &size) != 0) return 0;
  return size.ws_col > 0 ? size.ws_col : 80;
}

void OutputFile::close() {
  if (!file_.close()) fail();
  if (!target_.empty() && names_compressed_file(path_)) {
    const std::unique_ptr<Temporary> plain = std::move(temporary_);
    open_temporary(plain->path());
    if (const auto old = status_of(target_)) fchmod(file_.get(), old->st_mode & 0777U);
    if (!compress(plain->path(), file_, path_) || !file_.close()) fail();
  }
  if (device_ && temporary_) {
    const File held(::open(temporary_->path().c_str(), O_RDONLY | O_CLOEXEC));
    std::array<char, 65536> piece{};
    ssize_t got = 0;
    while ((got = ::read(held.get(), piece.data(), piece.size())) > 0) {
      write_to(device_, {piece.data(), static_cast<std::size_t>(got)});
    }
    if (got < 0) fail();
    temporary_.reset();
  }
  if (!device_.close()) fail();
}

void OutputFile::check_replaceable() const {
  if (!target_.empty()) check_no_journal(path_, target_);
}

void OutputFile::publish() {
  if (target_.empty()) return;
  if (rename(temporary_->path().c_str(), target_.c_str()) != 0) fail();
  temporary_->keep();
  for (Temporary& folder : folders_) folder.keep();
}

void OutputFile::fail() const {
  const std::string reason = last_error();
  throw Failure(fmt::format("cannot write {}: {}",
                            is_stdout(path_) ? "to standard output" : fmt::format("'{}'", path_),
                            reason));
}

OutputFile& Outputs::open(const std::string& path, const std::string& writer, bool is_direct) {
  if (const auto conflict = claims_.claim(path, writer)) throw Failure(*conflict, exit_usage);
  return files_.emplace_back(path, is_direct);
}

void Outputs::discard_from(std::size_t first) {
  while (files_.size() > first) files_.pop_back();
}

void Outputs::publish() {
  for (const OutputFile& file : files_) file.check_replaceable();
  const Uninterrupted uninterrupted;
  for (OutputFile& file : files_) file.publish();
}

}  // namespace perfhost::host
