// The bytes of an input, as UTF-8 text would hold them.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "support/file.hpp"

namespace perfhost::host {

/// Throws InputFailure, with a message that does not name the input.
class Stream {
 public:
  Stream() = default;
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  virtual ~Stream() = default;

  /// Gives 0 only at the end.
  virtual std::size_t read_some(char* into, std::size_t size) = 0;
  /// Bytes taken from the file so far, before any decompression.
  virtual std::int64_t consumed() const = 0;

  using Deadline = std::chrono::steady_clock::time_point;
  /// False if read_some() would still wait for a pipe at that time.
  virtual bool is_ready_by(Deadline /*deadline*/) { return true; }

  /// Gives fewer than `size` only at the end.
  std::size_t read(char* into, std::size_t size);
  /// Appends until `text` has `size` bytes; false if the stream ends first.
  bool extend(std::string& text, std::size_t size);
};

using StreamPtr = std::unique_ptr<Stream>;

/// How long the lines of a pipe that is followed may wait for more.
inline constexpr std::chrono::milliseconds follow_patience{250};

/// Once `*is_abandoned` is set, a read that waits for a pipe gives up.
StreamPtr read_from(File file, const std::atomic<bool>* is_abandoned = nullptr);
/// `head`, then the rest.
StreamPtr prepend(std::string head, StreamPtr rest);

/// What `rest` gives, from its start each time: `seen` keeps all that was read of it so far. Both
/// must outlive the result. Without `rest`, it ends where `seen` does.
StreamPtr replay(std::string& seen, Stream* rest);

/// Undoes gzip, zstd, xz and bzip2, which it recognises by content. Sets `*has_trailer` if other
/// bytes follow gzip data.
StreamPtr unpack(StreamPtr raw, std::atomic<bool>* has_trailer = nullptr);
/// Undoes UTF-16, and drops a byte order mark.
StreamPtr transcode(StreamPtr unpacked);
inline StreamPtr decode(StreamPtr raw) { return transcode(unpack(std::move(raw))); }
/// Whether unpack() changes a stream that starts with these bytes, of which 16 are enough.
bool is_packed(std::string_view start);
/// The same for decode().
bool needs_decoding(std::string_view start);

/// A whole small file, decoded. Throws if it has more than `most` bytes.
std::string read_text_file(const std::string& path, std::size_t most);

}  // namespace perfhost::host
