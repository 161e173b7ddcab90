// One input of a run: a file, a pipe, or standard input.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "input/chunks.hpp"
#include "input/spool.hpp"

namespace perfhost::host {

/// Throws InputFailure, with a message that does not name the input.
class Source {
 public:
  /// `is_named` is false for a file that a folder or a pattern gave.
  Source(std::string path, bool is_named);

  /// A member of `archive`, whose bytes are in `spool`. Its path is no file's.
  Source(const Source& archive, const std::string& member, std::unique_ptr<Spool> spool);

  const std::string& path() const { return path_; }
  /// The path, or that of the archive that it came from.
  const std::string& stored_in() const { return stored_in_; }
  /// The path, or that of the temporary file of an archive's member.
  const std::string& file() const { return member_ ? member_->path() : path_; }
  /// The path, or "stdin".
  const std::string& name() const { return name_; }
  bool is_named() const { return is_named_; }
  /// Nothing for a pipe, which can also be read only once.
  std::optional<std::int64_t> size() const { return size_; }

  /// The first `size` decoded bytes, fewer only if there are no more. Valid until the next call.
  std::string_view peek(std::size_t size);
  /// For a run that shows each record at once: peek() and open() then wait only briefly for a pipe
  /// that has given a line.
  void follow() { follows_ = !size_; }
  /// Makes the next peek() wait for a further line of a pipe that is followed. False for other
  /// inputs, and at its end.
  bool wait_for_more();
  /// Forgets most of what was peeked at, where it can be read again.
  void forget_head();

  /// Throws unless its start can be read, whatever the encoding of that.
  void check_readable();

  /// In place of open(): the path of a regular file with its bytes, unpacked and not transcoded.
  const std::string& as_file();
  /// Once it has been read: lets go of its head, and of the file that as_file() may have made.
  void release();

  std::unique_ptr<Chunker> open(const Chunking& chunking);
  /// Bytes that the file has gained since open(); negative if it has shrunk.
  std::int64_t growth() const;
  /// Whether bytes that are no gzip data followed some that are.
  bool has_trailer() const { return has_trailer_; }
  /// Any thread: the run has ended, so nothing waits for this pipe any more.
  void abandon() { is_abandoned_ = true; }

 private:
  File open_file() const;
  File open_regular_file();
  /// From the start, for a look at its head.
  StreamPtr reopen();
  /// All of a pipe, unpacked. Only its first bytes can be peeked at from then on.
  StreamPtr take_pipe();
  void peek_briefly(std::size_t size);

  std::string path_;
  std::string name_;
  std::string stored_in_;
  std::unique_ptr<Spool> member_;
  bool is_named_;
  std::optional<std::int64_t> size_;
  std::uint64_t inode_ = 0;
  std::string head_;
  bool head_is_all_ = false;
  std::atomic<bool> is_abandoned_ = false;
  std::string piped_;  // what has been read of a pipe, unpacked
  StreamPtr pipe_;     // the rest
  bool is_pipe_open_ = false;
  std::optional<Spool> spool_;
  std::atomic<bool> has_trailer_ = false;
  bool follows_ = false;
  std::optional<Stream::Deadline> head_deadline_;
};

using SourcePtr = std::shared_ptr<Source>;

/// What an input seems to be, as the rest of a sentence: "is empty", "is a PNG image"...
std::string characterise(std::string_view head);
bool is_binary(std::string_view head);

}  // namespace perfhost::host
