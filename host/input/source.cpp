#include "input/source.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <perfhost/text.hpp>
#include <utility>

#include "support/failure.hpp"
#include "support/limits.hpp"

namespace perfhost::host {
namespace {

constexpr std::size_t kept_head_bytes = 4096;
constexpr std::int64_t min_mapped_bytes = std::int64_t{1} << 20U;

/// `test` gets the first 16 bytes. A file that cannot be read passes, so that reading it tells why.
bool start_passes(const File& file, bool (*test)(std::string_view)) {
  std::array<char, 16> start{};
  const ssize_t got = pread(file.get(), start.data(), start.size(), 0);
  return got < 0 || test({start.data(), static_cast<std::size_t>(got)});
}

}  // namespace

Source::Source(std::string path, bool is_named)
    : path_(std::move(path)),
      name_(path_ == "-" ? "stdin" : path_),
      stored_in_(path_),
      is_named_(is_named) {
  struct stat status{};
  if (path_ != "-" && stat(path_.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
    size_ = status.st_size;
  }
}

Source::Source(const Source& archive, const std::string& member, std::unique_ptr<Spool> spool)
    : path_(archive.path_ + '/' + member),
      name_(path_),
      stored_in_(archive.stored_in_),
      member_(std::move(spool)),
      is_named_(false),
      size_(std::filesystem::file_size(file())) {}

File Source::open_file() const {
  File opened(path_ == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
                           : ::open(file().c_str(), O_RDONLY | O_CLOEXEC));
  if (!opened) throw InputFailure(fmt::format("cannot be opened: {}", last_error()));
  if (!size_) fcntl(opened.get(), F_SETPIPE_SZ, 1 << 20);  // fewer wake-ups, where it is allowed
  return opened;
}

File Source::open_regular_file() {
  File file = open_file();
  struct stat status{};
  if (fstat(file.get(), &status) != 0)
    throw InputFailure(fmt::format("cannot be read: {}", last_error()));
  size_ = status.st_size;
  inode_ = status.st_ino;
  return file;
}

StreamPtr Source::reopen() {
  // A file is opened anew each time, so that thousands of inputs hold no descriptors.
  if (size_) return unpack(read_from(open_file()));
  if (!std::exchange(is_pipe_open_, true))
    pipe_ = unpack(read_from(open_file(), &is_abandoned_), &has_trailer_);
  return replay(piped_, pipe_.get());
}

StreamPtr Source::take_pipe() {
  std::string start;
  reopen()->extend(start, follows_ ? std::min(piped_.size(), kept_head_bytes) : kept_head_bytes);
  if (pipe_ == nullptr)
    throw InputFailure("is a pipe and can be read only once; save it to a file");
  head_.resize(std::min(head_.size(), kept_head_bytes));
  head_.shrink_to_fit();
  head_is_all_ = !head_.empty();
  return prepend(std::exchange(piped_, start), std::move(pipe_));
}

std::string_view Source::peek(std::size_t size) {
  size = std::min(size, limits::head_bytes);
  if (head_.size() < size && !head_is_all_ && follows_) {
    peek_briefly(size);
  } else if (head_.size() < size && !head_is_all_) {
    std::string head;
    head_is_all_ = !transcode(reopen())->extend(head, size);
    head_ = std::move(head);
  }
  return std::string_view(head_).substr(0, size);
}

void Source::peek_briefly(std::size_t size) {
  const StreamPtr stream = transcode(reopen());
  std::string head;
  std::array<char, 16384> piece{};
  while (head.size() < size && !head_is_all_) {
    const bool has_new_line = head_deadline_ && head.size() >= head_.size();
    if (has_new_line && !stream->is_ready_by(*head_deadline_)) {
      head.resize(head.rfind('\n') + 1);
      break;
    }
    const std::size_t got = stream->read_some(piece.data(), piece.size());
    head_is_all_ = got == 0;
    head.append(piece.data(), got);
    if (!head_deadline_ &&
        head.find('\n', std::max(head_.size(), head.size() - got)) != std::string::npos)
      head_deadline_ = Stream::Deadline::clock::now() + follow_patience;
  }
  head_ = std::move(head);
}

bool Source::wait_for_more() {
  head_deadline_.reset();
  return follows_ && !head_is_all_;
}

void Source::check_readable() {
  if (head_.empty()) reopen();
}

const std::string& Source::as_file() {
  if (spool_) return spool_->path();
  if (!size_) return spool_.emplace(*take_pipe()).path();
  File opened = open_regular_file();
  return start_passes(opened, is_packed)
             ? spool_.emplace(*unpack(read_from(std::move(opened)), &has_trailer_)).path()
             : file();
}

void Source::forget_head() {
  if (!size_ || head_.size() <= kept_head_bytes) return;
  head_.resize(kept_head_bytes);
  head_.shrink_to_fit();
  head_is_all_ = false;
}

void Source::release() {
  spool_.reset();
  forget_head();
}

std::unique_ptr<Chunker> Source::open(const Chunking& chunking) {
  if (!size_) {
    peek(kept_head_bytes);
    Chunking piped = chunking;
    piped.follows = follows_;
    return chunk_stream(transcode(take_pipe()), piped);
  }
  File file = open_regular_file();
  if (chunking.may_map && *size_ >= min_mapped_bytes && !start_passes(file, needs_decoding)) {
    if (auto mapped = chunk_mapped(file, static_cast<std::size_t>(*size_), chunking)) return mapped;
  }
  return chunk_stream(transcode(unpack(read_from(std::move(file)), &has_trailer_)), chunking);
}

std::int64_t Source::growth() const {
  struct stat status{};
  const bool same_file = size_ && stat(path_.c_str(), &status) == 0 && status.st_ino == inode_;
  return same_file ? status.st_size - *size_ : 0;
}

bool is_binary(std::string_view head) {
  head = head.substr(0, kept_head_bytes);
  const auto odd = std::count_if(head.begin(), head.end(), [](char c) {
    return static_cast<unsigned char>(c) < ' ' && !is_space(c) && c != '\x1b' && c != '\b';
  });
  return odd * 20 > std::ssize(head);
}

std::string characterise(std::string_view head) {
  static constexpr std::array<std::pair<std::string_view, const char*>, 8> signatures{{
      {"\177ELF", "is a binary file: a program or library"},
      {"PK\3\4", "is a binary file: a zip archive or a spreadsheet; unpack it or save it as CSV"},
      {"\4\"M\30", "is compressed with lz4; pipe it in with `lz4 -dc`"},
      {"\211PNG", "is a binary file: a PNG image"},
      {"%PDF-", "is a binary file: a PDF document"},
      {"PAR1", "is a binary file: a Parquet table"},
      {"SQLite format 3", "is a binary file: an SQLite database"},
      {"version https://git-lfs", "is a Git LFS pointer; fetch the file with `git lfs pull`"},
  }};
  if (head.empty()) return "is empty";
  for (const auto& [signature, meaning] : signatures) {
    if (head.starts_with(signature)) return meaning;
  }
  if (head.size() > 262 && head.substr(257, 5) == "ustar") return "is a tar archive; unpack it";
  if (is_binary(head)) return "is a binary file";
  head = trim(head);
  if (head.empty()) return "is empty but for white space";
  // JSON is not quoted, since a trace may start with a dump of the environment.
  if (head.front() == '{' || (head.front() == '[' && trim(head.substr(1)).starts_with('{')))
    return "is text that looks like JSON";
  return fmt::format("is text that starts with {}", in_quotes(trim(cut(head, '\n').before), 80));
}

}  // namespace perfhost::host
