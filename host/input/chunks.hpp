// Cuts an input into the pieces that parsers get. Borders depend on the bytes alone, unless it
// follows a pipe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "input/stream.hpp"

namespace perfhost::host {

struct Chunking {
  /// Much smaller chunks lose the gain of describing each kernel once per batch.
  std::size_t bytes = std::size_t{4} << 20U;
  /// A large mapped file, whose chunks take no memory, gets up to this many times as much.
  std::size_t mapped_factor = 8;
  bool whole_lines = true;
  /// Mapping is twice as fast as reading, but needs a handler for the SIGBUS of a shrinking file.
  bool may_map = false;
  /// A chunk of a pipe also ends once its first lines have waited for follow_patience.
  bool follows = false;
};

class Mapping;

struct Chunk {
  std::string_view bytes;  ///< in the mapping, or else in the buffer
  std::int64_t offset = 0;
  std::int64_t consumed = 0;  ///< bytes of the file that it took
  bool is_last = false;       ///< the last may be empty
  std::shared_ptr<const Mapping> mapping;
  std::unique_ptr<char[]> buffer;

  /// Each thread maps and unmaps its own chunk's pages in one call, not a fault at a time.
  void fetch_pages() const;
  void drop_pages() const;
};

/// Throws InputFailure.
class Chunker {
 public:
  Chunker() = default;
  Chunker(const Chunker&) = delete;
  Chunker& operator=(const Chunker&) = delete;
  virtual ~Chunker() = default;
  /// Not to be called after the last chunk.
  virtual Chunk next() = 0;
};

std::unique_ptr<Chunker> chunk_stream(StreamPtr stream, const Chunking& chunking);
/// Null if the file cannot be mapped.
std::unique_ptr<Chunker> chunk_mapped(const File& file, std::size_t size, const Chunking& chunking);

}  // namespace perfhost::host
